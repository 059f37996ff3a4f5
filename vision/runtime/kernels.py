"""The ONNX Runtime kernels that stand in for each kind of leaf module.

Graphs hold one sequence or one tile, so tensors are [T, width], without a batch axis.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from onnx import TensorProto
from timm.layers.activations import GELU, GELUTanh
from timm.layers.attention import Attention
from timm.layers.patch_embed import PatchEmbed
from torch import Tensor, nn

from ..network.attention import GroupedAttention, rotary_angles
from ..network.encoder import Unshuffle
from ..network.experts import Experts
from .graph import Graph, Value, integers
from .quantisation import product, quantise_activations
from .session import CONTEXT

# Products with no more outputs than this, which routers are, stay in float32.
FLOAT_OUTPUTS = 128


def floats(weight: Tensor) -> np.ndarray:
    return weight.detach().float().numpy()


def dense(graph: Graph, x: str, weight: Tensor, bias: Tensor | None = None) -> str:
    quantised = quantise_activations(graph, x, weight.shape[1])
    y = graph("Mul", product(graph, quantised.values, weight), quantised.scales)
    return y if bias is None else graph("Add", y, floats(bias))


def linear(graph: Graph, module: nn.Linear, x: str) -> str:
    if module.out_features <= FLOAT_OUTPUTS and module.bias is None:
        return graph("MatMul", x, floats(module.weight.T))
    return dense(graph, x, module.weight, module.bias)


def silu(graph: Graph, x: Value) -> str:
    return graph("com.microsoft.QuickGelu", x, alpha=1.0)


def experts(graph: Graph, module: Experts, x: str, scores: str | None) -> str:
    """Sorts the tokens by expert, so that each expert's matrix is read once, or not at all."""
    count, width, inner = module.w2.shape
    if scores is None:
        gate, up = (dense(graph, x, half) for half in module.w1[0].chunk(2))
        return dense(graph, graph("Mul", silu(graph, gate), up), module.w2[0])

    top_k = module.top_k
    best, chosen = graph.node("TopK", scores, integers(top_k), outputs=2)
    chosen = graph.reshape(chosen, -1)  # [T * top_k]
    picks = graph("Equal", np.arange(count)[:, None], chosen)  # [E, T * top_k]
    sizes = graph("ReduceSum", graph("Cast", picks, to=TensorProto.INT64), integers(1), keepdims=0)
    order = graph("Gather", graph("NonZero", picks), np.array(1))
    places = graph("Range", np.array(0), graph("Size", order), np.array(1))
    back = graph("ScatterElements", order, order, places)
    tokens = graph("Div", order, np.array(top_k))

    def grouped(rows: str, weights: Tensor) -> str:
        runs = graph.node("Split", rows, sizes, outputs=count, axis=0)
        products = [product(graph, run, weight) for run, weight in zip(runs, weights, strict=True)]
        return graph("Concat", *products, axis=0)

    inputs = quantise_activations(graph, x, width)
    packed = grouped(graph("Gather", inputs.values, tokens), module.w1)
    scales = graph("Gather", inputs.scales, tokens)
    gate, up = graph.node("Split", packed, outputs=2, axis=1, num_outputs=2)
    # What follows is linear in `up`, so its scale can wait for the weighted sum.
    activated = graph("Mul", silu(graph, graph("Mul", gate, scales)), up)
    hidden = quantise_activations(graph, activated, inner)
    outputs = grouped(hidden.values, module.w2)

    back = graph.reshape(back, -1, top_k)
    scales = graph("Gather", graph("Mul", scales, hidden.scales), back)  # [T, top_k, 1]
    weights = graph.reshape(graph("Softmax", best), -1, 1, top_k)
    weights = graph("Mul", weights, graph.reshape(scales, -1, 1, top_k))
    return graph.reshape(graph("MatMul", weights, graph("Gather", outputs, back)), -1, width)


def grouped_attention(graph: Graph, module: GroupedAttention, x: str, _context: None) -> str:
    """The query heads of a group become rows of one product, which reads their keys once.

    That also keeps a lone token off the one-row kernel, which rounds differently. The cache is
    updated in place; `session.py` fills the inputs.
    """
    mixing = module.mixing
    group, shared = mixing.heads // mixing.kv_heads, mixing.kv_heads * mixing.width
    queries = (
        torch.arange(group * shared).view(mixing.kv_heads, group, -1).transpose(0, 1).flatten()
    )
    packed = torch.cat([module.qkv.weight[queries], module.qkv.weight[len(queries) :]])
    qkv = graph("Unsqueeze", dense(graph, x, packed), integers(0))
    q, k, v = graph.node("Split", qkv, integers(len(queries), shared, shared), outputs=3, axis=2)

    angles = rotary_angles(torch.arange(CONTEXT), mixing.width, mixing.rope_base)
    tables = [graph.constant(floats(table), shared=True) for table in (angles.cos(), angles.sin())]
    positions = graph.input("positions", np.int64)
    q = graph("RotaryEmbedding", q, *tables, positions, num_heads=mixing.heads)
    k = graph("RotaryEmbedding", k, *tables, positions, num_heads=mixing.kv_heads)

    def remember(new: str) -> str:
        store = graph.input(f"cache.{graph.name()}", np.float32, [1, "rows", shared])
        updated, start = graph.output(f"new.{store}"), graph.input("start", np.int64)
        return graph.node("TensorScatter", store, new, start, outputs=[updated], axis=1)[0]

    mixed = graph(
        "Attention",
        graph.reshape(q, 1, -1, shared),
        remember(k),
        remember(v),
        graph.input("mask", np.float32),
        q_num_heads=mixing.kv_heads,
        kv_num_heads=mixing.kv_heads,
        scale=mixing.scale,
    )
    return dense(graph, mixed, module.out.weight[:, queries])


def vit_attention(graph: Graph, module: Attention, x: str, **_masks: None) -> str:
    packed = graph("Unsqueeze", linear(graph, module.qkv, x), integers(0))
    qkv = graph.node("Split", packed, outputs=3, axis=2, num_outputs=3)
    mixed = graph("com.microsoft.MultiHeadAttention", *qkv, num_heads=module.num_heads)
    return linear(graph, module.proj, mixed)


def patch_embedding(graph: Graph, module: PatchEmbed, pixels: str) -> str:
    """In float32: it is a small part of the work, and faint strokes live in the low bits."""
    convolution, (side, _) = module.proj, module.proj.kernel_size
    across = math.isqrt(module.num_patches or 0)
    grid = graph.reshape(pixels, 3, across, side, across, side)
    patches = graph.reshape(graph("Transpose", grid, perm=[1, 3, 0, 2, 4]), across**2, -1)
    assert convolution.bias is not None
    return graph("Gemm", patches, floats(convolution.weight.flatten(1).T), floats(convolution.bias))


def unshuffle(graph: Graph, module: Unshuffle, patches: str) -> str:
    count = module.skipped + (module.blocks * module.factor) ** 2
    order = module(torch.arange(count)[None, :, None])[0].numpy()  # [tokens, factor²]
    blocks = graph("Transpose", graph("Gather", patches, order), perm=[0, 2, 1])
    return graph.reshape(blocks, len(order), -1)


KERNELS: dict[type[nn.Module], Callable[..., Any]] = {
    nn.Linear: linear,
    nn.RMSNorm: lambda graph, norm, x: graph(
        "RMSNormalization", x, floats(norm.weight), epsilon=norm.eps
    ),
    nn.LayerNorm: lambda graph, norm, x: graph(
        "LayerNormalization", x, floats(norm.weight), floats(norm.bias), epsilon=norm.eps
    ),
    nn.Identity: lambda graph, module, x: x,
    nn.Dropout: lambda graph, module, x: x,
    GELU: lambda graph, module, x: graph("Gelu", x),
    GELUTanh: lambda graph, module, x: graph("com.microsoft.FastGelu", x),
    Attention: vit_attention,
    PatchEmbed: patch_embedding,
    GroupedAttention: grouped_attention,
    Experts: experts,
    Unshuffle: unshuffle,
}
