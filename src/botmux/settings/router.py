"""Settings for the router."""

from botmux.settings.base import Section


class RouterSettings(Section):
    pass
