"""Calls an OpenAI-style chat endpoint. `openai` is slow to import, so import this only where an LLM is configured."""

import asyncio
import os
import re
from dataclasses import dataclass
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from botmux.content.settings.llm import OWN_KEY, LlmSettings
from botmux.errors import BotmuxError, UnavailableError
from botmux.llm.prompts import Prompt
from botmux.messages import tr
from botmux.runtime.rpc.webhook_secrets import redacted, secrets_of

_KEPT_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_QUOTED_CHARACTERS = 200
_LONGEST_PAUSE_SECONDS = 300


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int = Field(0, ge=0)
    completion_tokens: int = Field(0, ge=0)


class _Completion(BaseModel):
    """The part of a response that is used. The library's own types are not validated."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    input_tokens: int
    output_tokens: int


class RateLimitedError(UnavailableError):
    """The LLM refused a call, and asked for this long a pause."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def key_of(settings: LlmSettings) -> str:
    """Any variable but the LLM's own is read only if whoever started the process allowed it for this address."""
    if settings.key_env == OWN_KEY:
        return os.environ.get(OWN_KEY, "").strip()
    return secrets_of({"key": f"${{{settings.key_env}}}"}, settings.url)[settings.key_env]


class Llm:
    def __init__(self, settings: LlmSettings, timeout: float, retries: int) -> None:
        """`timeout` is for each try. The library waits between tries for as long as Retry-After says."""
        self._settings, self._key, self._deadline = settings, key_of(settings), timeout * (retries + 1)
        if not (self._key.isascii() and self._key.isprintable()):
            raise BotmuxError(tr("{name} is not set, or is not printable ASCII", name=settings.key_env))
        http = openai.DefaultAsyncHttpxClient(follow_redirects=False, event_hooks={"request": [self._set_headers]})
        self._client = openai.AsyncOpenAI(
            base_url=settings.url, api_key="unused", timeout=timeout, max_retries=retries, http_client=http
        )

    async def _set_headers(self, request: Any) -> None:
        """The library adds headers from its OPENAI_* variables, which are meant for another address than this."""
        for name in set(request.headers) - _KEPT_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    async def ask(self, prompt: Prompt) -> Reply:
        """Sends no sampling option or limit, since each of them is refused by some models."""
        url = self._settings.url
        messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]
        try:
            async with asyncio.timeout(self._deadline):
                body = {"model": self._settings.model, "messages": messages}
                response = await self._client.post("/chat/completions", body=body, cast_to=bytes)
            completion = _Completion.model_validate_json(response)
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except (TimeoutError, openai.APITimeoutError):
            raise UnavailableError(tr("the LLM at {url} did not reply in time.", url=url)) from None
        except openai.OpenAIError:
            raise UnavailableError(tr("the LLM at {url} cannot be reached.", url=url)) from None
        except ValidationError:
            problem = tr("the LLM at {url} gave no chat completion. Most addresses end in /v1.", url=url)
            raise UnavailableError(problem) from None
        usage = completion.usage or _Usage()
        return Reply(completion.choices[0].message.content or "", usage.prompt_tokens, usage.completion_tokens)

    def _refusal(self, error: openai.APIStatusError) -> UnavailableError:
        url, status, pause = self._settings.url, error.status_code, error.response.headers.get("retry-after", "")
        if status in (401, 403):  # What the server says may hold a part of the key.
            name = self._settings.key_env
            return UnavailableError(tr("the LLM at {url} refused the key. Check {name}.", url=url, name=name))
        said = " ".join(redacted(error.response.content, [self._key]).decode(errors="replace").split())
        problem = tr("the LLM at {url} gave {status}: {said}", url=url, status=status, said=said[:_QUOTED_CHARACTERS])
        if re.fullmatch("[0-9]{1,9}", pause):
            return RateLimitedError(problem, min(int(pause), _LONGEST_PAUSE_SECONDS))
        return UnavailableError(problem)

    async def aclose(self) -> None:
        await self._client.close()
