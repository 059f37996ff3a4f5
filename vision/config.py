"""The sizes and choices that define a model, and how each checkpoint family states them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .errors import CrossfootError

Json = dict[str, Any]


@dataclass(frozen=True)
class LayerConfig:
    """What may differ from one decoder layer to the next. One expert is a dense FFN."""

    expert_width: int
    experts: int = 1
    top_k: int = 1
    router: Literal["linear", "attention"] = "linear"
    attention: Literal["grouped"] = "grouped"


@dataclass(frozen=True)
class VisionConfig:
    """Tiling, ViT and projector. The defaults are Yuan3.0's."""

    layout: Literal["yuan", "idefics"] = "yuan"
    max_tiles: int = 9
    tile: int = 448
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    std: tuple[float, ...] = (0.229, 0.224, 0.225)
    patch: int = 14
    width: int = 1024
    depth: int = 24
    heads: int = 16
    mlp_width: int = 4096
    activation: Literal["gelu", "gelu_tanh"] = "gelu"
    eps: float = 1e-6
    class_token: bool = True
    layer_scale: bool = True
    final_norm: bool = False
    unshuffle: int = 2
    projector_width: int = 8192
    projector_gate_bias: bool = False
    projector_norm: bool = True

    @property
    def tokens_per_tile(self) -> int:
        return (self.tile // self.patch // self.unshuffle) ** 2


@dataclass(frozen=True)
class ModelConfig:
    vocabulary: int
    width: int
    heads: int
    kv_heads: int
    head_width: int
    layers: tuple[LayerConfig, ...]
    context: int
    stop_tokens: tuple[int, ...]
    rope_base: float = 1e6
    eps: float = 1e-6
    tied_head: bool = False
    attention_scale: float | None = None  # None is head_width ** -0.5.
    embedding_scale: float = 1.0
    residual_scale: float = 1.0
    logit_scale: float = 1.0
    vision: VisionConfig | None = None


def read_json(path: Path) -> Json:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise CrossfootError(f"{path.parent} is not a model: cannot read {path.name}") from error


def read_config(folder: Path) -> ModelConfig:
    """Raises `ForeignModelError` for an architecture that only transformers implements."""
    raw = read_json(folder / "config.json")
    if (family := raw.get("model_type")) not in _FAMILIES:
        raise ForeignModelError(f"{folder} holds a {family} model, which is not Crossfoot's own")
    try:
        return _FAMILIES[family](raw)
    except (KeyError, TypeError) as error:
        raise CrossfootError(f"{folder / 'config.json'} is incomplete: {error}") from error


class ForeignModelError(CrossfootError):
    """The checkpoint is not one that this package's own modules can run."""


def _own(raw: Json) -> ModelConfig:
    def frozen(fields: Json) -> Json:
        return {
            key: tuple(value) if isinstance(value, list) else value
            for key, value in fields.items()
            if key != "model_type"
        }

    nested = {
        "layers": [LayerConfig(**layer) for layer in raw["layers"]],
        "vision": raw["vision"] and VisionConfig(**frozen(raw["vision"])),
    }
    return ModelConfig(**frozen(raw | nested))


def _llama_like(raw: Json, layer: LayerConfig, **choices: Any) -> ModelConfig:
    rope = raw.get("rope_parameters") or raw.get("rope_scaling") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default" or raw.get("attention_bias"):
        raise ForeignModelError("Scaled positions and attention biases are not implemented")
    stop = raw["eos_token_id"]
    return ModelConfig(
        vocabulary=raw["vocab_size"],
        width=raw["hidden_size"],
        heads=raw["num_attention_heads"],
        kv_heads=raw["num_key_value_heads"],
        head_width=raw.get("head_dim") or raw["hidden_size"] // raw["num_attention_heads"],
        layers=(layer,) * raw["num_hidden_layers"],
        context=raw["max_position_embeddings"],
        stop_tokens=tuple(stop) if isinstance(stop, list) else (stop,),
        rope_base=rope.get("rope_theta") or raw["rope_theta"],
        eps=raw["rms_norm_eps"],
        tied_head=raw.get("tie_word_embeddings", False),
        **choices,
    )


def _granite_moe(raw: Json) -> ModelConfig:
    return _llama_like(
        raw,
        LayerConfig(raw["intermediate_size"], raw["num_local_experts"], raw["num_experts_per_tok"]),
        attention_scale=raw["attention_multiplier"],
        embedding_scale=raw["embedding_multiplier"],
        residual_scale=raw["residual_multiplier"],
        logit_scale=1 / raw["logits_scaling"],
    )


def _idefics(raw: Json) -> ModelConfig:
    defaults = {"intermediate_size": 3072, "num_hidden_layers": 12, "layer_norm_eps": 1e-6}
    text, vit = raw["text_config"], defaults | raw["vision_config"]
    vision = VisionConfig(
        layout="idefics",
        max_tiles=16,
        tile=vit["image_size"],
        mean=(0.5,) * 3,
        std=(0.5,) * 3,
        patch=vit["patch_size"],
        width=vit["hidden_size"],
        depth=vit["num_hidden_layers"],
        heads=vit["num_attention_heads"],
        mlp_width=vit["intermediate_size"],
        activation="gelu_tanh",
        eps=vit["layer_norm_eps"],
        class_token=False,
        layer_scale=False,
        final_norm=True,
        unshuffle=raw["scale_factor"],
        projector_width=2 * text["hidden_size"],
        projector_gate_bias=True,
        projector_norm=False,
    )
    return _llama_like(
        {"eos_token_id": []} | text, LayerConfig(text["intermediate_size"]), vision=vision
    )


_FAMILIES: dict[str | None, Callable[[Json], ModelConfig]] = {
    "crossfoot": _own,
    "granitemoe": _granite_moe,
    "idefics3": _idefics,
}
