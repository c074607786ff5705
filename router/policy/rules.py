"""Applies the operator's rules to a message."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from botmux.content.settings.rules import Rule
from botmux.language.folding import fold
from botmux.language.phrases import PhraseFinder
from botmux.messages import tr

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


@dataclass(frozen=True, slots=True)
class Ruling:
    forced: str = ""
    forbidden: frozenset[str] = frozenset()
    # What each preferred bot's odds are multiplied by.
    boosts: Mapping[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        forced = [tr("force {forced}", forced=self.forced)] if self.forced else []
        return ", ".join(
            [
                *forced,
                *(tr("forbid {bot}", bot=bot) for bot in sorted(self.forbidden)),
                *(tr("prefer {bot}", bot=bot) for bot in self.boosts),
            ]
        )

    def allows(self, bot: str) -> bool:
        return bot not in self.forbidden and self.forced in ("", bot)


class RuleCondition:
    def __init__(self, rule: Rule, spellings: Sequence[str]) -> None:
        self.rule = rule
        # Folded as the message is, so that a pattern in Traditional or full-width characters matches.
        self._pattern = re.compile(_NOT_ASCII.sub(lambda char: re.escape(fold(char[0])), rule.pattern), re.IGNORECASE)
        self._names = PhraseFinder(spellings) if rule.entities else None

    def span(self, folded: str) -> tuple[int, int] | None:
        """The words that meet the rule's conditions on the text, or None if it does not meet them."""
        match = self._pattern.search(folded)
        named = self._names.longest(folded) if self._names and match else []
        if not match or (self._names and not named):
            return None
        return match.span() if self.rule.pattern or not named else named[0][1:]

    def holds(self, folded: str, metadata: Mapping[str, str]) -> bool:
        wanted = self.rule.metadata.items()
        fits = all(metadata.get(key, "").casefold() in map(str.casefold, values) for key, values in wanted)
        return fits and self.span(folded) is not None


class Rules:
    """`spellings` hold, for each rule, the folded names and aliases of its entities."""

    def __init__(self, rules: Sequence[Rule], spellings: Sequence[Sequence[str]]) -> None:
        self.conditions = [RuleCondition(rule, names) for rule, names in zip(rules, spellings, strict=True)]

    def apply(self, folded: str, metadata: Mapping[str, str]) -> Ruling:
        """A bot that one rule forbids is not forced by another. Of two that force, the first wins."""
        held = [condition.rule for condition in self.conditions if condition.holds(folded, metadata)]
        if not held:
            return _NO_RULING
        forbidden = frozenset(bot for rule in held for bot in rule.forbid)
        forced = next((rule.force for rule in held if rule.force and rule.force not in forbidden), "")
        boosts: dict[str, float] = {}
        for rule in held:
            if rule.prefer:
                boosts[rule.prefer] = boosts.get(rule.prefer, 1) * rule.strength
        return Ruling(forced, forbidden, boosts)


_NO_RULING = Ruling()
