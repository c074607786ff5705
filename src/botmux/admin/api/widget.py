"""The handlers of WidgetService."""

import os

from botmux.channels.widget.handoffs import handoff_mode, received
from botmux.channels.widget.origins import Origins
from botmux.channels.widget.replies import shown_reply
from botmux.channels.widget.script import widget_settings
from botmux.router.api.conversations import Conversations
from botmux.router.api.limits import check_named
from botmux.router.handoff.outbox import check_wait
from botmux.router.sessions.owner import Owner
from botmux.runtime.rpc.api import CALLER, Api
from botmux.v1 import widget_pb2 as pb


class _WidgetHandlers:
    def __init__(self, conversations: Conversations, public_url: str) -> None:
        self._conversations, self._public_url, self._origins = conversations, public_url, Origins.configured(os.environ)

    async def get_widget(self, request: pb.GetWidgetRequest) -> pb.GetWidgetResponse:
        settings = self._conversations.traffic.stable.settings
        response = pb.GetWidgetResponse(
            origins=self._origins.listed, public_url=self._public_url, has_inbox=settings.router.inbox is not None
        )
        response.settings.update(widget_settings(settings))
        return response

    async def ask_in_preview(self, request: pb.AskInPreviewRequest) -> pb.AskInPreviewResponse:
        settings, response = self._conversations.traffic.stable.settings, pb.AskInPreviewResponse()
        request.ask.metadata["channel"], request.ask.handoff_mode = "widget", handoff_mode(settings)
        reply = await self._conversations.ask(request.ask, CALLER.get().name, is_test=True)
        response.shown.update(await shown_reply(reply, settings.replies))
        return response

    async def receive_in_preview(self, request: pb.ReceiveInPreviewRequest) -> pb.ReceiveInPreviewResponse:
        check_named(session_id=request.session_id)
        check_wait(request.wait_seconds)
        stores, owner, response = self._conversations.stores, Owner(CALLER.get().name), pb.ReceiveInPreviewResponse()
        response.shown.update(await received(stores, request.session_id, owner, request.after, request.wait_seconds))
        return response


def widget_api(conversations: Conversations, public_url: str) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["WidgetService"], _WidgetHandlers(conversations, public_url), "admin")
