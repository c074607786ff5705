"""The handlers of WidgetService."""

import os
from collections.abc import Mapping
from typing import Any

from google.protobuf.struct_pb2 import Struct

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


def _struct(fields: Mapping[str, Any]) -> Struct:
    (struct := Struct()).update(fields)
    return struct


class _WidgetHandlers:
    def __init__(self, conversations: Conversations, public_url: str) -> None:
        self._conversations, self._public_url, self._origins = conversations, public_url, Origins.configured(os.environ)

    async def get_widget(self, request: pb.GetWidgetRequest) -> pb.GetWidgetResponse:
        settings = self._conversations.traffic.stable.settings
        return pb.GetWidgetResponse(
            settings=_struct(widget_settings(settings)),
            origins=self._origins.listed,
            public_url=self._public_url,
            has_inbox=settings.router.inbox is not None,
        )

    async def ask_in_preview(self, request: pb.AskInPreviewRequest) -> pb.AskInPreviewResponse:
        settings = self._conversations.traffic.stable.settings
        request.ask.metadata["channel"], request.ask.handoff_mode = "widget", handoff_mode(settings)
        reply = await self._conversations.ask(request.ask, CALLER.get().name, is_test=True)
        return pb.AskInPreviewResponse(shown=_struct(await shown_reply(reply, settings.replies)))

    async def receive_in_preview(self, request: pb.ReceiveInPreviewRequest) -> pb.ReceiveInPreviewResponse:
        check_named(session_id=request.session_id)
        check_wait(request.wait_seconds)
        stores, owner = self._conversations.stores, Owner(CALLER.get().name)
        shown = await received(stores, request.session_id, owner, request.after, request.wait_seconds)
        return pb.ReceiveInPreviewResponse(shown=_struct(shown))


def widget_api(conversations: Conversations, public_url: str) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["WidgetService"], _WidgetHandlers(conversations, public_url), "admin")
