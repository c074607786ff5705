"""Settings for matching messages to the entries of the FAQ, of chit-chat and of the tasks."""

from typing import Literal

from pydantic import Field

from botmux.content.settings.base import SettingsSection

Network = Literal["linear", "fused", "dssm", "cnn", "gru", "arc2"]


class MatchingSettings(SettingsSection):
    # The networks to train and use. Left out, the build chooses.
    networks: tuple[Network, ...] | None = None
    # The most steps that any one network is trained for.
    training_steps: int = Field(600, ge=10)
    # The share of validation messages that the early exit before the encoder may get wrong. 0 turns it off.
    early_stop_loss: float = Field(0.002, ge=0, le=0.1)
    # A hub name or a folder.
    cross_encoder: str = ""
    tune_cross_encoder: bool = False
    tune_encoder: bool = False
    # A word2vec or GloVe file in text form.
    word_vectors: str = ""
    correct_typos: bool = True
