"""Settings for tasks."""

from botmux.settings.base import Section


class TaskSettings(Section):
    pass
