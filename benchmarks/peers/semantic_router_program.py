"""Runs in semantic-router's environment, in a folder with job.json: `fit`, then `serve PORT`."""

import json
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import uvloop
from measuring.bare_server import serve
from semantic_router import IndexedRouter, Route
from semantic_router.calibration import Calibrator
from semantic_router.encoders import BM25Encoder, DenseEncoder
from semantic_router.tokenizers import PretrainedTokenizer
from tokenizers import Tokenizer

# As in its README: act when it is more likely right than wrong.
_THRESHOLD = 0.5
_CALIBRATOR, _VECTORS = Path("calibrator.json"), Path("vectors.json")


def _onnx_encoder(folder: Path, known: dict[str, list[float]]) -> Any:
    """Runs the model as botmux does: one text at a time on one thread, and many texts on all cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    names = [node.name for node in session.get_inputs()]

    def encode(text: str) -> Any:
        # This export keeps only the pieces of text in lower case and half width.
        pieces = tokenizer.encode(unicodedata.normalize("NFKC", text).lower())
        given = {"input_ids": pieces.ids, "token_type_ids": pieces.type_ids, "attention_mask": pieces.attention_mask}
        return session.run(None, {name: np.array([given[name]], np.int64) for name in names})[0][0].tolist()

    class OnnxEncoder(DenseEncoder):  # type: ignore[misc]
        def __call__(self, docs: list[str]) -> list[list[float]]:
            if len(docs) == 1:
                return [encode(docs[0])]
            with ThreadPoolExecutor() as pool:
                new = [text for text in docs if text not in known]
                known.update(zip(new, pool.map(encode, new), strict=True))
            return [known[text] for text in docs]

    return OnnxEncoder(name=folder.name)


def _router(job: Any, known: dict[str, list[float]], **settings: object) -> Any:
    sparse = BM25Encoder(PretrainedTokenizer(job["tokenizer"])) if job["tokenizer"] else None
    routes = [Route(name=name, utterances=texts) for name, texts in job["routes"].items()]
    return IndexedRouter(_onnx_encoder(Path(job["encoder"]), known), routes, sparse_encoder=sparse, **settings)


def _fit(job: Any) -> None:
    calibration = json.loads(Path("calibration.json").read_bytes())
    known: dict[str, list[float]] = {}
    router = _router(job | {"routes": calibration["routes"]}, known)
    print(router.fit(*zip(*calibration["labelled"], strict=True)))
    _CALIBRATOR.write_text(json.dumps(router.calibrator.to_dict()))
    _VECTORS.write_text(json.dumps(known))


def _serve(job: Any, port: int) -> None:
    calibrator = Calibrator.from_dict(json.loads(_CALIBRATOR.read_bytes()))
    router = _router(job, json.loads(_VECTORS.read_bytes()), calibrator=calibrator)

    async def choose(text: bytes, context: object) -> bytes:
        # The threshold is applied here, so that a declined message still shows its first route.
        choice = await router.acall(text.decode())
        return json.dumps([choice.name, choice.confidence, choice.confidence >= _THRESHOLD]).encode()

    uvloop.run(serve(port, choose))


if __name__ == "__main__":
    given = json.loads(Path("job.json").read_bytes())
    if sys.argv[1] == "fit":
        _fit(given)
    else:
        _serve(given, int(sys.argv[2]))
