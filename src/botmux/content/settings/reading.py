"""Reads bot.yaml."""

from collections.abc import Sequence

from botmux.content.files.folder import BotFolder
from botmux.content.files.yaml_files import YAML_SUFFIXES, read_yaml
from botmux.content.settings.bot import Settings
from botmux.content.settings.router import FALLBACK
from botmux.errors import ContentError
from botmux.messages import tr
from botmux.runtime.bots import BUILT_IN


def read_settings(folder: BotFolder) -> Settings:
    """The models that the settings name inside the folder count as used."""
    path = folder.find_one("bot", YAML_SUFFIXES)
    settings = read_yaml(folder, path, Settings).value if path else Settings()
    matching, reader = settings.matching, settings.reader
    models = settings.encoder, matching.cross_encoder, matching.word_vectors, reader.english_model, reader.chinese_model
    for name in filter(None, models):
        folder.used += [file for file in folder.files if file.is_relative_to(folder.root / name)]
    return settings


def check_bot_names(settings: Settings, built: Sequence[str]) -> None:
    for name in settings.router.bots:
        if name in (*BUILT_IN, "router") or (name == FALLBACK and settings.router.fallback):
            raise ContentError(
                "bot.yaml", tr("router.bots: the name {name} is taken by a built-in service.", name=name)
            )
    for number, rule in enumerate(settings.router.rules, 1):
        # The fallback bot competes with none, so it cannot be preferred.
        known = [*built, *(settings.router.bots if rule.prefer else settings.router.addresses)]
        for name in rule.bots:
            if name not in known:
                raise ContentError(
                    "bot.yaml",
                    tr(
                        "rule {number} names the bot {name}. The bots are: {known}.",
                        number=number,
                        name=name,
                        known=known,
                    ),
                )
