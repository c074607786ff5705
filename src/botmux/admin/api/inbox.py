"""The handlers of InboxService."""

from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.router.api.conversations import Conversations
from botmux.router.api.handlers import RouterHandlers
from botmux.router.api.limits import check_ids, check_named, check_text, is_over
from botmux.router.handoff import inbox
from botmux.router.handoff.change import details_of
from botmux.router.handoff.listing import item_of, listing
from botmux.router.handoff.outbox import check_wait
from botmux.router.handoff.suggestions import suggested_replies
from botmux.router.handoff.watch import ANY_SESSION
from botmux.runtime.rpc.api import CALLER, Api
from botmux.v1 import inbox_pb2 as pb

MAX_REPLY = 8000


class InboxHandlers:
    def __init__(self, conversations: Conversations) -> None:
        self._traffic, self._stores = conversations.traffic, conversations.stores
        self.receive_as_test = RouterHandlers(conversations).receive

    async def list_inbox(self, request: pb.ListInboxRequest) -> pb.ListInboxResponse:
        check_wait(request.wait_seconds)
        stores, watch, agent = self._stores, self._stores.handoffs.watch, CALLER.get().name

        async def has_changed() -> bool:
            return await watch.version() != request.after

        await inbox.stay(stores, agent)
        await watch.until(ANY_SESSION, has_changed, request.wait_seconds)
        return await listing(stores, self._traffic.stable.settings, agent)

    async def get_handoff(self, request: pb.GetHandoffRequest) -> pb.GetHandoffResponse:
        check_named(key=request.key)
        inbox.check_in_inbox(record := await self._stores.handoffs.get(request.key))
        details = await details_of(self._stores.database, request.key)
        return pb.GetHandoffResponse(
            item=item_of(record, CALLER.get().name),
            handoff=details.handoff,
            metadata=details.metadata,
            messages=await self._stores.handoffs.messages(request.key, request.after),
        )

    async def take_handoff(self, request: pb.TakeHandoffRequest) -> pb.TakeHandoffResponse:
        check_named(key=request.key)
        from_agent = request.from_agent if request.HasField("from_agent") else None
        await inbox.take(self._stores, request.key, CALLER.get().name, from_agent)
        return pb.TakeHandoffResponse()

    async def reply_to_handoff(self, request: pb.ReplyToHandoffRequest) -> pb.ReplyToHandoffResponse:
        check_named(key=request.key)
        check_ids(request_id=request.request_id)
        if not request.text.strip() or is_over(request.text, MAX_REPLY):
            raise InvalidRequestError(tr("a reply is 1 to {limit} characters", limit=MAX_REPLY))
        number = await inbox.reply(self._stores, request.key, CALLER.get().name, request.text, request.request_id)
        return pb.ReplyToHandoffResponse(number=number)

    async def end_handoff(self, request: pb.EndHandoffRequest) -> pb.EndHandoffResponse:
        check_named(key=request.key)
        await inbox.end(self._stores, request.key, CALLER.get().name, "closed" if request.close else "handed_back")
        return pb.EndHandoffResponse()

    async def suggest_replies(self, request: pb.SuggestRepliesRequest) -> pb.SuggestRepliesResponse:
        check_named(key=request.key)
        check_text(request.text)
        inbox.check_in_inbox(record := await self._stores.handoffs.get(request.key))
        deployment = self._traffic.deployment_of(record.session_id)
        return pb.SuggestRepliesResponse(
            candidates=await suggested_replies(self._stores, deployment, record, request.text)
        )

    async def mark_left_message(self, request: pb.MarkLeftMessageRequest) -> pb.MarkLeftMessageResponse:
        check_named(key=request.key)
        await inbox.mark_left_message(self._stores, request.key, CALLER.get().name, request.done)
        return pb.MarkLeftMessageResponse()


def inbox_api(conversations: Conversations) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["InboxService"], InboxHandlers(conversations), "admin")
