from botmux.bots import Trace
from botmux.v1.bot_pb2 import ProposeRequest


class Classifier:
    def __init__(self, names: list[str]) -> None:
        self._names = names

    async def weights(self, turn: ProposeRequest, trace: Trace) -> list[tuple[str, float]]:
        return [(name, 1.0) for name in self._names]
