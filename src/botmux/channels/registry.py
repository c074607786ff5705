"""Every channel, by the name that its turns carry as the metadata `channel`."""

from botmux.channels.channel import Opener

CHANNELS: dict[str, Opener] = {}
