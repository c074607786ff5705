from dataclasses import dataclass

from botmux.building.context import BuildContext, Content
from botmux.content.folder import BotFolder


@dataclass(frozen=True)
class RouterContent(Content):
    @classmethod
    def read(cls, folder: BotFolder, bots: dict[str, Content]) -> "RouterContent":
        return cls()

    def texts(self) -> list[str]:
        return []

    def build(self, context: BuildContext) -> list[str]:
        return []
