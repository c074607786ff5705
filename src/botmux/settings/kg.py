"""Settings for the knowledge graph."""

from botmux.settings.base import Section


class GraphSettings(Section):
    pass
