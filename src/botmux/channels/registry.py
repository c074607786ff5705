"""Every channel, by the name that its turns carry as the metadata `channel`."""

from botmux.channels.channel import Opener
from botmux.channels.chatwoot import open_chatwoot
from botmux.channels.openai_chat import open_openai_chat
from botmux.channels.wechat import open_wechat
from botmux.channels.widget.endpoint import open_widget

CHANNELS: dict[str, Opener] = {
    "widget": open_widget,
    "openai": open_openai_chat,
    "chatwoot": open_chatwoot,
    "wechat": open_wechat,
}
