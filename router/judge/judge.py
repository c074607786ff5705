"""Asks the LLM for a choice, with a deadline, a breaker, a cache and a budget. It imports `openai`."""

import asyncio
import hashlib
import logging
import time

from botmux.content.settings.llm import LlmSettings
from botmux.errors import UnavailableError
from botmux.llm.client import Llm, RateLimitedError
from botmux.llm.prompts import Prompt
from botmux.llm.replies import choice_in
from botmux.messages import worded_in
from botmux.router.judge.budget import DailyBudget
from botmux.runtime.rpc.breaker import CircuitBreaker
from botmux.runtime.rpc.deadline import timeout
from botmux.runtime.telemetry import metrics

_CACHED = 10_000
_AT_ONCE = 64
_log = logging.getLogger(__name__)


class LlmJudge:
    def __init__(self, settings: LlmSettings, budget: DailyBudget) -> None:
        self._seconds, self._budget = settings.judge_timeout, budget
        self._llm, self._breaker = Llm(settings, settings.timeout, retries=0), CircuitBreaker()
        # By a hash of the prompt, so that it holds nothing that a customer said. The least recently used is first.
        self._choices: dict[bytes, int] = {}
        self._under_way, self._paused_until = 0, 0.0

    async def choose(self, prompt: Prompt, count: int) -> int | None:
        key = hashlib.blake2b(prompt.user.encode(), digest_size=16).digest()
        choice, result = (self._choices.pop(key), "cached") if key in self._choices else await self._ask(prompt, count)
        metrics.JUDGED.labels(result).inc()
        if choice is not None:
            self._choices[key] = choice
            if len(self._choices) > _CACHED:
                del self._choices[next(iter(self._choices))]
        return choice

    async def _ask(self, prompt: Prompt, count: int) -> tuple[int | None, str]:
        """The choice, and the metric's label."""
        if self._under_way >= _AT_ONCE or time.monotonic() < self._paused_until or not self._breaker.allows():
            return None, "paused"
        # At most half of the time that the caller has left, so that the turn can still finish without the judge.
        seconds = timeout(2 * self._seconds) / 2
        self._breaker.calling(seconds)
        self._under_way += 1
        try:
            async with asyncio.timeout(seconds):
                if not await self._budget.take():
                    return None, "over_budget"
                with metrics.JUDGE_SECONDS.time():
                    reply = await self._llm.ask(prompt)
        except TimeoutError:
            if seconds == self._seconds:  # One impatient caller must not open the breaker for all.
                self._failed("late")
            return None, "late"
        except UnavailableError as error:
            if isinstance(error, RateLimitedError):
                self._paused_until = time.monotonic() + error.seconds
            # Without what the server said, which may quote the customer.
            self._failed(worded_in("en", error).partition(": ")[0])
            return None, "failed"
        except Exception:  # A fault in the library is no reason to fail the turn either.
            _log.exception("the judge's call failed")
            self._failed("failed")
            return None, "failed"
        finally:
            self._under_way -= 1
        metrics.JUDGE_TOKENS.labels("input").inc(reply.input_tokens)
        metrics.JUDGE_TOKENS.labels("output").inc(reply.output_tokens)
        if (choice := choice_in(reply.text, count)) is None:
            self._failed("unreadable")
            return None, "unreadable"
        self._breaker.succeeded()
        return choice, "picked" if choice else "none"

    def _failed(self, cause: str) -> None:
        was_open = self._breaker.is_open
        self._breaker.failed()
        if self._breaker.is_open and not was_open:
            _log.warning("the judge keeps failing, and turns go on without it: %s", cause)

    async def aclose(self) -> None:
        await self._llm.aclose()
