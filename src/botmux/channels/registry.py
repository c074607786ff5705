"""Every channel, by the name that its turns carry as the metadata `channel`."""

from botmux.channels.channel import Opener
from botmux.channels.widget.endpoint import open_widget

CHANNELS: dict[str, Opener] = {
    "widget": open_widget,
}
