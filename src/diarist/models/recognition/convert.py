"""From Whisper as its makers publish it to a CTranslate2 folder with 8-bit weights."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from diarist.core.units import Floats


def convert(sources: Mapping[str, Path], target: Path) -> None:
    """`sources` are by their published names. One tensor at a time is held at full precision."""
    from ctranslate2.specs import WhisperSpec

    sizes, generation, tokenizer = (
        json.loads(sources[f"{name}.json"].read_bytes())
        for name in ("config", "generation_config", "tokenizer")
    )
    spec = WhisperSpec(
        sizes["encoder_layers"],
        sizes["encoder_attention_heads"],
        sizes["decoder_layers"],
        sizes["decoder_attention_heads"],
    )
    _Weights(sources["model.safetensors"]).fill(spec)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    ids = tokenizer["model"]["vocab"] | {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    spec.register_vocabulary(sorted(ids, key=ids.__getitem__))
    spec.validate()
    spec.optimize()  # stores the embeddings and the output layer once
    spec.save(str(target))
    shutil.copyfile(sources["tokenizer.json"], target / "tokenizer.json")  # for faster-whisper
    for path in target.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


class _Weights:
    def __init__(self, path: Path) -> None:
        self._path = path

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        for name, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
            stack.position_encodings.encodings = self._read(f"{name}.embed_positions.weight")
            self._norm(stack.layer_norm, f"{name}.layer_norm")
            for index, layer in enumerate(stack.layer):
                at = f"{name}.layers.{index}"
                self._attention(layer.self_attention, f"{at}.self_attn", ("qkv",))
                if name == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", ("q", "kv"))
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")
        tied = _quantised(self._read("decoder.embed_tokens.weight"))
        for layer in spec.decoder.embeddings, spec.decoder.projection:
            layer.weight, layer.weight_scale = tied

    def _read(self, name: str) -> Floats:
        from safetensors import safe_open

        # Opened for each tensor, because mapped pages count as memory until the file is closed.
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(f"model.{name}").astype(np.float32, copy=False)

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._read(f"{name}.weight"), self._read(f"{name}.bias")

    def _attention(self, spec: Any, name: str, fused: tuple[str, ...]) -> None:
        self._norm(spec.layer_norm, f"{name}_layer_norm")
        for linear, parts in zip(spec.linear, (*fused, ["out"]), strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in parts))

    def _linear(self, spec: Any, *names: str) -> None:
        weights = [self._read(f"{name}.weight") for name in names]
        no_bias = np.zeros(len(weights[0]), np.float32)
        spec.weight, spec.weight_scale = _quantised(np.concatenate(weights))
        spec.bias = np.concatenate(
            [no_bias if name.endswith("k_proj") else self._read(f"{name}.bias") for name in names]
        )


def _quantised(weight: Floats) -> tuple[Any, Floats]:
    """Each output's weights as integers up to 127, and what they were multiplied by."""
    rows = weight.reshape(len(weight), -1)
    peaks = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    scales = 127 / np.where(peaks > 1e-30, peaks, 127)
    rows *= scales[:, None]
    return np.rint(rows, out=rows).astype(np.int8).reshape(weight.shape), scales
