"""The handlers of RouterService, for gRPC and HTTP alike."""

from botmux.errors import InvalidRequestError
from botmux.language.folding import fold
from botmux.messages import tr
from botmux.router.api.conversations import Conversations, without_markup
from botmux.router.api.limits import MAX_SUGGESTIONS, check_ids, check_named, check_pairs, check_text
from botmux.router.api.stream import Stream
from botmux.router.handoff import transfer as handoff
from botmux.router.handoff.outbox import check_wait, receive
from botmux.router.sessions.owner import Owner
from botmux.runtime.rpc.api import CALLER, Api
from botmux.v1 import router_pb2
from botmux.v1.bot_pb2 import CompleteRequest
from botmux.v1.router_pb2 import (
    AskRequest,
    AskResponse,
    FeedbackRequest,
    FeedbackResponse,
    ForgetSessionRequest,
    ForgetSessionResponse,
    ForgetUserRequest,
    ForgetUserResponse,
    Rating,
    ReceiveRequest,
    ReceiveResponse,
    ReleaseSessionRequest,
    ReleaseSessionResponse,
    SuggestRequest,
    SuggestResponse,
)

_SUGGESTIONS = 5
# Every staff account may make these calls too, which the console's chat needs.
_CHAT_CALLS = ("feedback", "suggest", "release_session")


class RouterHandlers:
    def __init__(self, conversations: Conversations) -> None:
        self._conversations, self._stores = conversations, conversations.stores

    async def ask(self, request: AskRequest) -> AskResponse:
        return await self._conversations.ask(request, CALLER.get().name)

    def converse(self) -> Stream:
        return Stream(self._conversations)

    async def receive(self, request: ReceiveRequest) -> ReceiveResponse:
        check_named(session_id=request.session_id)
        check_ids(user_id=request.user_id)
        check_wait(request.wait_seconds)
        owner = Owner.of(CALLER.get().name, request.user_id)
        messages = await receive(self._stores, request.session_id, owner, request.after, request.wait_seconds)
        if request.plain_text:
            for message in messages:
                message.text = await without_markup(message.text)
        return ReceiveResponse(messages=messages)

    async def release_session(self, request: ReleaseSessionRequest) -> ReleaseSessionResponse:
        check_ids(session_id=request.session_id, request_id=request.request_id)
        caller = CALLER.get()
        released = await handoff.release(
            self._stores, request.session_id, None if caller.role == "admin" else caller.name, request.request_id
        )
        return ReleaseSessionResponse(released=released)

    async def forget_session(self, request: ForgetSessionRequest) -> ForgetSessionResponse:
        check_named(session_id=request.session_id)
        check_ids(user_id=request.user_id)
        caller = CALLER.get()
        owner = None if caller.role == "admin" else Owner.of(caller.name, request.user_id)
        return ForgetSessionResponse(files_cleared=await self._stores.forget.session(request.session_id, owner))

    async def forget_user(self, request: ForgetUserRequest) -> ForgetUserResponse:
        check_named(user_id=request.user_id)
        caller = CALLER.get()
        cleared = await self._stores.forget.user(request.user_id, None if caller.role == "admin" else caller.name)
        return ForgetUserResponse(files_cleared=cleared)

    async def feedback(self, request: FeedbackRequest) -> FeedbackResponse:
        check_ids(
            session_id=request.session_id,
            turn_id=request.turn_id,
            user_id=request.user_id,
            chosen_bot=request.chosen_bot,
        )
        check_text(request.chosen_id)
        if not request.session_id or not request.turn_id:
            raise InvalidRequestError(tr("feedback needs the session_id and the turn_id of a reply"))
        if request.rating not in Rating.values() or not (request.rating or request.chosen_id):
            raise InvalidRequestError(tr("feedback needs a rating or a chosen_id"))
        await self._stores.log.add_feedback(request, Owner.of(CALLER.get().name, request.user_id))
        return FeedbackResponse()

    async def suggest(self, request: SuggestRequest) -> SuggestResponse:
        check_text(request.text)
        check_ids(session_id=request.session_id)
        check_pairs("metadata", request.metadata)
        if request.limit > MAX_SUGGESTIONS:
            raise InvalidRequestError(tr("limit is over {limit}", limit=MAX_SUGGESTIONS))
        deployment = self._conversations.traffic.deployment_of(request.session_id)
        if not deployment.models.rules.apply(fold(request.text), request.metadata).allows("faq"):
            return SuggestResponse()
        typed = CompleteRequest(
            text=request.text, metadata=request.metadata, limit=request.limit or _SUGGESTIONS, now=self._stores.clock()
        )
        return SuggestResponse(suggestions=(await deployment.bot("faq").complete(typed)).questions)


def router_api(conversations: Conversations) -> Api:
    return Api(
        router_pb2.DESCRIPTOR.services_by_name["RouterService"], RouterHandlers(conversations), "client", _CHAT_CALLS
    )
