"""An ONNX model, and the tokenizer that a transformer brings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from botmux.runtime.release.files import Floats


class OnnxModel:
    """Runs on the calling thread, and may be called from several at once."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        # Planning the memory for each new length of text costs more than it saves.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]

    def run(self, **inputs: NDArray[Any]) -> list[Floats]:
        outputs: list[Floats] = self._session.run(self._outputs, inputs)
        return outputs


class Transformer:
    """A folder that botmux.building.training.transformers wrote."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._model = OnnxModel(folder / "model.onnx")

    def run(self, ids: Sequence[int], type_ids: Sequence[int]) -> list[Floats]:
        """The outputs for one sequence. There are no batches: int8 scales would make a reply depend on its batch."""
        given = {"input_ids": ids, "token_type_ids": type_ids, "attention_mask": [1] * len(ids)}
        outputs = self._model.run(**{name: np.array([given[name]], np.int64) for name in self._model.inputs})
        return [output[0] for output in outputs]

    def read(self, text: str, second: str | None = None) -> tuple[Encoding, list[Floats]]:
        encoding = self.tokenizer.encode(text, second)
        return encoding, self.run(encoding.ids, encoding.type_ids)
