"""Rewrites QnA Maker's context-only pairs as standalone questions, since botmux keeps no prompt state."""

from collections import deque
from collections.abc import Sequence

from botmux.content.importing.qna.pairs import Pair, Prompt
from botmux.language.detection import detect_language

Audience = dict[str, list[str]]

# A long chain of prompts is abbreviated to its start and this many last steps.
_LAST_STEPS = 4


def _worded(path: Sequence[str]) -> str:
    steps = [*(step.rstrip(".?!。？！") for step in path[:-1]), path[-1]]
    return ("：" if detect_language(path[0]) == "zh" else ": ").join(steps)


class Contexts:
    """Pairs are named by their index. `links` has each one's prompts, with the pair that they lead to."""

    def __init__(
        self, pairs: Sequence[Pair], links: Sequence[Sequence[tuple[Prompt, int]]], limits: Sequence[Audience]
    ) -> None:
        self._pairs, self._limits = pairs, list(limits)
        self._leading: list[list[tuple[int, Prompt]]] = [[] for _ in pairs]
        for parent, own in enumerate(links):
            for prompt, target in own:
                self._leading[target].append((parent, prompt))
        # For each reachable pair, a path to it: a question, and the prompts that follow.
        self._paths = {index: pair.questions[:1] for index, pair in enumerate(pairs) if not self.is_context_only(index)}
        self._parents: dict[int, int] = {}
        # A pair with several parents goes with one that everyone may see, if it has one.
        queue = deque(sorted(self._paths, key=lambda index: bool(limits[index])))
        while queue:
            parent = queue.popleft()
            for prompt, target in links[parent]:
                if target not in self._paths:
                    self._paths[target] = self._path(parent, prompt.text or pairs[target].questions[0])
                    self._limits[target] = self._limits[parent] | limits[target]
                    self._parents[target] = parent
                    (queue.append if self._limits[target] else queue.appendleft)(target)

    def _path(self, parent: int, step: str) -> list[str]:
        start, *steps = (*self._paths[parent], step)
        return [start, *steps[-_LAST_STEPS:]]

    def leading(self, index: int) -> list[tuple[int, Prompt]]:
        return self._leading[index]

    def is_context_only(self, index: int) -> bool:
        return self._pairs[index].context_only or any(prompt.context_only for _, prompt in self._leading[index])

    def questions(self, index: int) -> list[str]:
        """The questions with their context, or a bare "Yes" would match anywhere. Empty for an unreachable pair."""
        pair = self._pairs[index]
        if index not in self._parents:
            return pair.questions if index in self._paths else []
        first = self._parents[index]
        paths = [self._paths[index]]
        for parent, prompt in self._leading[index]:
            if parent != index and parent in self._paths and self._limits[parent] == self._limits[first]:
                paths.append(self._path(parent, prompt.text or pair.questions[0]))
        paths += (self._path(first, question) for question in pair.questions)
        return list(dict.fromkeys(map(_worded, paths)))

    def only_for(self, index: int) -> Audience:
        """A pair inherits its parent's audience limits, since it could be reached only through the parent."""
        return self._limits[index]
