"""Settings for the reader."""

from typing import Literal

from pydantic import Field

from botmux.content.settings.base import SettingsSection

Scoring = Literal["bm25", "likelihood"]
Feedback = Literal["relevance", "mixture", "significant"]
Expansion = Literal["none", "relevance", "mixture", "significant", "neural"]


class RetrievalSettings(SettingsSection):
    scoring: Scoring = "bm25"
    # Dirichlet smoothing for `likelihood`, as a multiple of the mean length of a passage.
    smoothing: float = Field(1.0, gt=0, le=100)
    # Whether the sentence encoder also finds passages. It must then encode every one at build time.
    dense: bool = False
    expansion: Expansion = "none"
    feedback_passages: int = Field(3, ge=1, le=50)
    expansion_terms: int = Field(30, ge=1, le=500)
    # The share of the expanded query that goes to the new terms.
    expansion_weight: float = Field(0.2, gt=0, lt=1)
    # For `neural`: the feedback model that it learns to predict, and how many clusters of questions it has.
    teacher: Feedback = "significant"
    intents: int = Field(1, ge=1, le=64)


class ReaderSettings(SettingsSection):
    # Extractive question-answering models, by hub name or folder. Empty means the span model that is shipped.
    english_model: str = Field("distilbert/distilbert-base-cased-distilled-squad", min_length=1)
    chinese_model: str = ""
    # The most that is read in a turn: this many windows, each of about this many words or Chinese characters.
    windows: int = Field(3, ge=1, le=20)
    window_size: int = Field(70, ge=10, le=300)
    # Reading stops once no unread sentence has this chance of holding the answer.
    stop_below: float = Field(0.2, ge=0, le=1)
    # How many turns may read at once. By default one core is left to the other bots.
    threads: int | None = Field(None, ge=1, le=256)
    retrieval: RetrievalSettings = Field(default_factory=RetrievalSettings)
