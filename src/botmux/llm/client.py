"""Calls an OpenAI-style chat endpoint. `openai` is slow to import, so import this only where an LLM is configured."""

import asyncio
import os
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
            raise BotmuxError(tr("{key_env} is not printable ASCII.", key_env=settings.key_env))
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
        where = tr("the LLM at {url}", url=self._settings.url)
        messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]
        try:
            async with asyncio.timeout(self._deadline):
                body = {"model": self._settings.model, "messages": messages}
                response = await self._client.post("/chat/completions", body=body, cast_to=bytes)
            completion = _Completion.model_validate_json(response)
        except openai.APIStatusError as error:
            said = " ".join(redacted(error.response.content, [self._key]).decode(errors="replace").split())
            hint = tr(" Check {key_env}.", key_env=self._settings.key_env) * (error.status_code in (401, 403))
            raise UnavailableError(
                tr(
                    "{where} gave {status_code}: {said}{hint}",
                    where=where,
                    status_code=error.status_code,
                    said=said[:_QUOTED_CHARACTERS],
                    hint=hint,
                )
            ) from None
        except (TimeoutError, openai.APITimeoutError):
            raise UnavailableError(tr("{where} did not reply in time.", where=where)) from None
        except openai.OpenAIError:
            raise UnavailableError(tr("{where} cannot be reached.", where=where)) from None
        except ValidationError:
            raise UnavailableError(
                tr("{where} gave no chat completion. Most addresses end in /v1.", where=where)
            ) from None
        usage = completion.usage or _Usage()
        return Reply(completion.choices[0].message.content or "", usage.prompt_tokens, usage.completion_tokens)

    async def aclose(self) -> None:
        await self._client.close()
