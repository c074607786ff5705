"""The operator's routing rules."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from botmux.content.settings.base import SettingsSection, Words
from botmux.messages import tr


class Rule(SettingsSection):
    """A rule applies to a message that meets all of its conditions."""

    # A regular expression, searched for in the folded message.
    pattern: str = ""
    # The message names one of these entities of the graph, by its name or an alias.
    entities: Words = ()
    # The request has each of these keys, with one of the values.
    metadata: dict[str, Words] = Field(default_factory=dict)

    force: str = ""
    forbid: Words = ()
    prefer: str = ""
    # By how much `prefer` multiplies a bot's odds.
    strength: float = Field(20, gt=1, le=10_000)

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(tr("not a regular expression ({error})", error=error)) from None
        return pattern

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.pattern or self.entities or self.metadata):
            raise ValueError(tr("a rule needs a condition: pattern, entities or metadata"))
        if sum(map(bool, (self.force, self.forbid, self.prefer))) != 1:
            raise ValueError(tr("a rule needs exactly one of force, forbid and prefer"))
        return self

    @property
    def bots(self) -> tuple[str, ...]:
        return self.forbid or (self.force or self.prefer,)
