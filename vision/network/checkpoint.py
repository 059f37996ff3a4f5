"""Reads and writes weights. A family's names and layouts end here; `forward` knows none."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..config import ModelConfig, read_config, read_json
from ..errors import CrossfootError
from .decoder import Network

Weights = dict[str, Tensor]

_DECODER_NAMES = {
    r"^model\.(text_model\.)?embed_tokens": "embedding",
    r"^model\.(text_model\.)?(?=layers|norm)": "decoder.",
    r"^lm_head": "decoder.head",
    r"input_layernorm": "attention_norm",
    r"post_attention_layernorm": "moe_norm",
    r"self_attn\.o_proj": "attention.out",
    r"self_attn": "attention",
}
_GRANITE_NAMES = {
    r"block_sparse_moe\.(input_linear\.weight|experts\.gate_up_proj)": "moe.experts.w1",
    r"block_sparse_moe\.(output_linear\.weight|experts\.down_proj)": "moe.experts.w2",
    r"block_sparse_moe\.router(\.layer)?": "moe.router.scores",
}
_SIGLIP_NAMES = {
    r"^model\.vision_model": "encoder.vit",
    r"embeddings\.patch_embedding": "patch_embed.proj",
    r"embeddings\.position_embedding\.weight": "pos_embed",
    r"post_layernorm": "norm",
    r"layer_norm": "norm",
    r"encoder\.layers\.(\d+)\.self_attn": r"blocks.\1.attn",
    r"encoder\.layers": "blocks",
    r"out_proj": "proj",
}


def load_network(
    folder: Path, dtype: torch.dtype | None = torch.float32, device: str = "cpu"
) -> Network:
    """With `dtype` None, weights stay as stored, mapped from their files."""
    config = read_config(folder)
    with torch.device("meta"):
        network = Network(config)
    try:
        weights: Weights = {}
        for file in sorted(folder.glob("model*.safetensors")):
            weights |= load_file(file)
        weights = _FAMILIES[read_json(folder / "config.json")["model_type"]](weights, config)
        if config.tied_head:
            weights["decoder.head.weight"] = weights["embedding.weight"]
        network.load_state_dict(weights, assign=True)
    except (SafetensorError, KeyError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:160]
        raise CrossfootError(f"The weights in {folder} are missing or damaged: {cause}") from error
    network.tie_head()
    return network.to(device=device, dtype=dtype).eval().requires_grad_(False)


def save_network(network: Network, folder: Path) -> None:
    """With a tokenizer's files beside these, `load_model` takes the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: weight.contiguous() for name, weight in network.state_dict().items()}
    if network.config.tied_head:
        del weights["decoder.head.weight"]
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "crossfoot", **asdict(network.config)}
    (folder / "config.json").write_text(json.dumps(config, indent=1))


def _renamed(weights: Weights, *tables: dict[str, str]) -> Weights:
    def rename(name: str) -> str:
        for table in tables:
            for pattern, replacement in table.items():
                name = re.sub(pattern, replacement, name)
        return name

    return {rename(name): weight for name, weight in weights.items()}


def _pack(weights: Weights, parts: list[str], packed: str) -> None:
    """Joins the matrices that read the same input, such as Q, K and V."""
    for name in [name for name in weights if parts[0] in name]:
        pieces = [weights.pop(name.replace(parts[0], part)) for part in parts]
        weights[name.replace(parts[0], packed)] = torch.cat(pieces)


def _granite_moe(weights: Weights, config: ModelConfig) -> Weights:
    weights = _renamed(weights, _DECODER_NAMES, _GRANITE_NAMES)
    _pack(weights, ["q_proj", "k_proj", "v_proj"], "qkv")
    return weights


def _idefics(weights: Weights, config: ModelConfig) -> Weights:
    weights = _renamed(weights, _SIGLIP_NAMES, _DECODER_NAMES)
    _pack(weights, ["q_proj", "k_proj", "v_proj"], "qkv")
    _pack(weights, ["mlp.gate_proj.weight", "mlp.up_proj.weight"], "moe.experts.w1")
    _pack(weights, ["mlp.down_proj.weight"], "moe.experts.w2")
    for name in weights:
        if name.endswith((".w1", ".w2", ".pos_embed")):
            weights[name] = weights[name][None]

    # The linear connector W is a SwiGLU projector exactly, since SiLU(z) - SiLU(-z) = z.
    connector = weights.pop("model.connector.modality_projection.proj.weight")
    channels = weights["encoder.vit.pos_embed"].shape[-1]
    connector = connector.unflatten(1, (-1, channels)).mT.flatten(1)  # To unshuffle's order.
    up, identity = torch.cat([connector, -connector]), torch.eye(config.width).to(connector.dtype)
    return weights | {
        "encoder.projector.up.weight": up,
        "encoder.projector.gate.weight": torch.zeros_like(up),
        "encoder.projector.gate.bias": up.new_ones(len(up)),
        "encoder.projector.down.weight": torch.cat([identity, -identity], 1),
    }


_FAMILIES: dict[str, Callable[[Weights, ModelConfig], Weights]] = {
    "crossfoot": lambda weights, _: weights,
    "granitemoe": _granite_moe,
    "idefics3": _idefics,
}
