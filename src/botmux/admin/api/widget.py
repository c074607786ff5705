"""The handlers of WidgetService."""

import os

from botmux.channels.widget.origins import Origins
from botmux.channels.widget.replies import shown_reply
from botmux.channels.widget.script import widget_settings
from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.router.canary.traffic import Traffic
from botmux.runtime.rpc.api import Api
from botmux.runtime.rpc.host import MAX_REQUEST_BYTES
from botmux.v1 import widget_pb2 as pb


class _WidgetHandlers:
    def __init__(self, traffic: Traffic, public_url: str) -> None:
        self._traffic, self._public_url, self._origins = traffic, public_url, Origins.configured(os.environ)

    async def get_widget(self, request: pb.GetWidgetRequest) -> pb.GetWidgetResponse:
        settings = self._traffic.stable.settings
        response = pb.GetWidgetResponse(
            origins=self._origins.listed, public_url=self._public_url, has_inbox=settings.router.inbox is not None
        )
        response.settings.update(widget_settings(settings))
        return response

    async def render_reply(self, request: pb.RenderReplyRequest) -> pb.RenderReplyResponse:
        if request.ByteSize() > MAX_REQUEST_BYTES:
            raise InvalidRequestError(tr("the request is too large, or took too long to arrive"))
        response = pb.RenderReplyResponse()
        response.shown.update(await shown_reply(request.reply, self._traffic.stable.settings.replies))
        return response


def widget_api(traffic: Traffic, public_url: str) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["WidgetService"], _WidgetHandlers(traffic, public_url), "admin")
