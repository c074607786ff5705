"""Settings for matching questions to entries."""

from botmux.settings.base import Section


class MatchingSettings(Section):
    pass
