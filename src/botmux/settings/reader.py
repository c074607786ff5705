"""Settings for the reader."""

from botmux.settings.base import Section


class ReaderSettings(Section):
    pass
