"""The `llm` section of bot.yaml."""

from typing import Annotated

from pydantic import AfterValidator, Field

from botmux.content.settings.base import SettingsSection
from botmux.content.settings.webhook import fixed_url

# The one variable that may go to any address in bot.yaml. It holds nothing but the LLM's key.
OWN_KEY = "BOTMUX_LLM_KEY"


class LlmSettings(SettingsSection):
    # An OpenAI-style address: what comes before /chat/completions.
    url: Annotated[str, AfterValidator(fixed_url)]
    model: str = Field(min_length=1, max_length=200)
    # The environment variable that holds the key.
    key_env: str = Field(OWN_KEY, pattern=r"^[A-Z_][A-Z0-9_]*$")
    # How many wordings `botmux enrich` asks for, for each item and language.
    wordings: int = Field(8, ge=1, le=20)
    # How many requests it has under way at once, and how many seconds each may take.
    parallel: int = Field(4, ge=1, le=32)
    timeout: float = Field(300, gt=0, le=3600)
    # Whether the LLM is asked about unsure turns, which sends it customers' messages.
    judge: bool = False
    judge_timeout: float = Field(2, gt=0, le=30)
    # For all routers that share the database.
    judge_calls_per_day: int = Field(5000, ge=1, le=10**9)
