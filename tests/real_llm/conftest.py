"""llama.cpp's server on loopback, with SmolLM2-135M-Instruct. It is too weak to show more than the protocol."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

import gguf
import httpx
import pytest
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from servers import program
from support import eventually, free_port

MODEL, REVISION = "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
KEY = "a-key-for-tests"


def _add_tokenizer(writer, folder):
    stored = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    tokens = sorted(stored["model"]["vocab"], key=stored["model"]["vocab"].get)
    special = {token["content"] for token in stored["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if one in special else gguf.TokenType.NORMAL for one in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def _convert(folder, out):
    """The publisher ships safetensors, and conda-forge's llama.cpp has no converter."""
    config, writer = json.loads((folder / "config.json").read_text()), gguf.GGUFWriter(out, "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions of a head, where transformers rotates its two halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, [".weight"]), weights.astype("f2" if weights.ndim > 1 else "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    assert program("llama-server"), "llama.cpp is not installed. Run: make test-llm"
    model, port = tmp_path_factory.mktemp("llm") / "model.gguf", free_port()
    _convert(Path(snapshot_download(MODEL, revision=REVISION, allow_patterns=["*.json", "model.safetensors"])), model)
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --temp 0 --n-predict 40 --ctx-size 2048 --threads 1"

    def is_ready():
        assert server.poll() is None, "llama-server has ended"
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with subprocess.Popen([program("llama-server"), "--model", model, "--parallel", "1", *options.split()]) as server:
        try:
            eventually(is_ready, 300)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            model.unlink()


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("BOTMUX_LLM_KEY", KEY)
