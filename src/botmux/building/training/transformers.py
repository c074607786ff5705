"""Exports a transformer to fused int8 ONNX, as botmux.search.models.onnx_model.Transformer reads it."""

import json
import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from botmux.building.training.cross_encoder import HEAD_WIDTH, Cached, OneWayEncoder
from botmux.building.training.model_cache import REVISIONS, TUNED, Kind, delta_file
from botmux.building.training.off_topic import off_topic_messages
from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.runtime.release.files import checksum, write_json

MAX_TOKENS = {"encoder": 128, "cross-encoder": 192, "reader": 512}
_RESERVED = 256
Inputs = dict[str, torch.Tensor]


class _Wrapped(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, names: list[str], call: Callable[[Inputs], Any]) -> None:
        super().__init__()
        self.model, self._names, self._call = model, names, call

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self._call(dict(zip(self._names, inputs, strict=True)))


@contextmanager
def quiet() -> Iterator[None]:
    """The exporters narrate every step."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(None):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _with_plain_norms(model: onnx.ModelProto) -> onnx.ModelProto:
    """Undoes one fusion: on a CPU, SkipLayerNormalization takes four times as long as its parts do."""
    nodes = []
    for node in model.graph.node:
        if node.op_type != "SkipLayerNormalization" or any(node.output[1:]):
            nodes.append(node)
            continue
        total, skipped, scale, shift, *bias = node.input
        for term in (*bias, skipped):
            nodes.append(onnx.helper.make_node("Add", [total, term], [total := f"{node.output[0]}_{len(nodes)}"]))
        epsilon = onnx.helper.get_node_attr_value(node, "epsilon")
        nodes.append(
            onnx.helper.make_node("LayerNormalization", [total, scale, shift], node.output[:1], epsilon=epsilon)
        )
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return model


def _quantise(source: str, out: Path) -> None:
    # Seven-bit weights: without VNNI, eight-bit products overflow and the vectors would differ between CPUs.
    quantize_dynamic(
        source,
        out / "model.onnx",
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    onnx.save(_with_plain_norms(onnx.load(out / "model.onnx")), out / "model.onnx")


def _describe(out: Path, tokenizer: Tokenizer, **about: object) -> None:
    tokenizer.save(str(out / "tokenizer.json"), pretty=False)
    write_json(out / "about.json", {"tag": checksum(out / "model.onnx")[:16], **about})


def _export(
    kind: Kind, model: Any, config: Any, tokenizer: Tokenizer, call: Callable[[Inputs], Any], out: Path
) -> None:
    tokenizer.enable_truncation(min(MAX_TOKENS[kind], config.max_position_embeddings - 2))
    sample = tokenizer.encode("a question", "and some words after it")
    has_types = kind != "encoder" and getattr(config, "type_vocab_size", 1) > 1
    names = ["input_ids", "token_type_ids"][: 1 + has_types]
    wrapped = _Wrapped(model, names, call).eval()
    inputs = (torch.tensor([sample.ids]), torch.tensor([sample.type_ids]))[: len(names)]
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=out) as scratch, torch.no_grad():
        plain, fused = f"{scratch}/plain.onnx", f"{scratch}/fused.onnx"
        axes = {name: {1: "tokens"} for name in names}
        torch.onnx.export(wrapped, inputs, plain, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
        optimized = optimize_model(plain, "bert", config.num_attention_heads, config.hidden_size, opt_level=0)
        optimized.save_model_to_file(fused)
        _quantise(fused, out)
        size = int(wrapped(*inputs)[0].shape[-1])
    _describe(out, tokenizer, kind=kind, size=size)


def _without_unused_pieces(tokenizer: Tokenizer, table: Any) -> Tokenizer:
    """Drops the pieces that folded Chinese or English text cannot hold, and their rows of the model.

    That is most of a multilingual vocabulary, and of its memory and loading time.
    Single characters of other scripts stay.
    """
    spec = json.loads(tokenizer.to_str())
    if spec["model"]["type"] != "Unigram":
        return tokenizer
    pieces = spec["model"]["vocab"]
    special = {token["id"] for token in spec["added_tokens"]}

    def usable(piece: str) -> bool:
        ours = len(piece) == 1 or all(char.isascii() or HAN.match(char) or not char.isalpha() for char in piece)
        return ours and fold(piece) == piece

    # The template and the unknown piece are known by number, and all come first.
    kept = [i for i, (piece, _) in enumerate(pieces) if i < _RESERVED or i in special or usable(piece.lstrip("▁"))]
    spec["model"]["vocab"] = [pieces[index] for index in kept]
    for token in spec["added_tokens"]:
        token["id"] = kept.index(token["id"])
    table.weight = torch.nn.Parameter(table.weight[kept])
    return Tokenizer.from_str(json.dumps(spec))


def _copy(tokenizer: Any) -> Tokenizer:
    copied = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    copied.no_padding()
    copied.no_truncation()
    return copied


class _Smoothed(torch.nn.Module):
    """The same linear map, with part of each outlying input channel's scale moved into the weights (SmoothQuant)."""

    def __init__(self, linear: torch.nn.Linear, peaks: torch.Tensor) -> None:
        super().__init__()
        scales = (peaks / peaks.quantile(0.98)).clamp(min=1) ** 0.65
        linear.weight.data = linear.weight.data * scales
        self.linear, self.inverse = linear, 1 / scales

    def forward(self, inputs: torch.Tensor) -> Any:
        return self.linear(inputs * self.inverse)


def _smooth(model: SentenceTransformer, layers: Any) -> None:
    """MPNet has a few activations hundreds of times the usual size, which would leave int8 no levels for the rest."""
    seen: dict[Any, list[torch.Tensor]] = {layer.output.dense: [] for layer in layers}
    hooks = [
        one.register_forward_pre_hook(lambda at, given: seen[at].append(given[0].abs().amax((0, 1)))) for one in seen
    ]
    model.encode(off_topic_messages(["en"]), batch_size=1)
    for layer, hook in zip(layers, hooks, strict=True):
        hook.remove()
        layer.output.dense = _Smoothed(layer.output.dense, torch.stack(seen[layer.output.dense]).amax(0).clone())


def export_encoder(model: SentenceTransformer, out: Path) -> None:
    """One output: the unit vector of a folded sentence, pooled as the model says. The model is spent afterwards."""

    def call(inputs: Inputs) -> tuple[torch.Tensor]:
        mask = torch.ones_like(inputs["input_ids"])
        return (torch.nn.functional.normalize(model({**inputs, "attention_mask": mask})["sentence_embedding"]),)

    body: Any = model[0].auto_model
    if body.config.model_type == "mpnet":
        _smooth(model, body.encoder.layer)
    tokenizer = _without_unused_pieces(_copy(model.tokenizer), body.get_input_embeddings())
    _export("encoder", model, body.config, tokenizer, call, out)


def export_head(kind: Kind, model: Any, tokenizer: Any, out: Path) -> None:
    """A cross-encoder's one output is its logits. A reader's two are its start and end logits."""
    _export(kind, model, model.config, _copy(tokenizer), lambda inputs: model(**inputs).to_tuple(), out)


def export_verifier(model: OneWayEncoder, tokenizer: Tokenizer, out: Path) -> None:
    """As botmux.search.models.cross_encoder reads it."""
    tokenizer = _without_unused_pieces(tokenizer, model.embeddings.word_embeddings)
    empty = [len(model.layers), 2, model.heads, 0, HEAD_WIDTH]
    inputs = (
        torch.tensor(tokenizer.encode("a question").ids),
        torch.tensor([0]),
        torch.zeros(*empty[:3], 5, empty[4]).half(),
    )
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=out) as scratch, torch.no_grad():
        names, axes = ["ids", "is_text", "cache"], {"ids": {0: "tokens"}, "cache": {3: "cached"}}
        plain, fused = f"{scratch}/plain.onnx", f"{scratch}/fused.onnx"
        torch.onnx.export(
            Cached(model).eval(), inputs, plain, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False
        )
        optimize_model(plain, "bert", 0, 0, opt_level=0).save_model_to_file(fused)
        _quantise(fused, out)
    _describe(out, tokenizer, kind="verifier", empty_cache=empty)


def _add_delta(model: Any, source: str) -> None:
    """A delta has `NAME.up` and `NAME.down` for a matrix that gains their product, and whole other parameters."""
    delta = dict(np.load(delta_file(source))) if source in TUNED else {}
    for name, parameter in model.named_parameters():
        if name in delta:
            parameter.data = torch.tensor(delta[name]).float()
        elif f"{name}.up" in delta:
            up, down = (torch.tensor(delta[f"{name}.{factor}"]).float() for factor in ("up", "down"))
            parameter.data = parameter.data + up @ down


def load_encoder(source: str) -> SentenceTransformer:
    base, options = TUNED.get(source, source), {"attn_implementation": "eager"}
    model = SentenceTransformer(base, revision=REVISIONS.get(base), device="cpu", model_kwargs=options)
    _add_delta(model[0].auto_model, source)
    return model


def load_one_way(source: str) -> tuple[OneWayEncoder, Tokenizer]:
    base = TUNED.get(source, source)
    model = OneWayEncoder(
        transformers.AutoModelForSequenceClassification.from_pretrained(base, revision=REVISIONS[base])
    )
    _add_delta(model, source)
    return model, _copy(transformers.AutoTokenizer.from_pretrained(base, revision=REVISIONS[base]))


def export_pretrained(kind: Kind, source: str, out: Path) -> None:
    with quiet():
        if kind == "encoder":
            export_encoder(load_encoder(source), out)
            return
        if kind == "verifier":
            export_verifier(*load_one_way(source), out)
            return
        head = (
            transformers.AutoModelForQuestionAnswering
            if kind == "reader"
            else transformers.AutoModelForSequenceClassification
        )
        revision = REVISIONS.get(source, "main")
        model = head.from_pretrained(source, revision=revision, attn_implementation="eager")
        export_head(kind, model, transformers.AutoTokenizer.from_pretrained(source, revision=revision), out)
