"""Matrix products in int8, with one scale for each token and one for each output channel.

A few channels of a transformer's activations are far larger than the rest, and would take all
of the 8 bits. So activations and weights are both turned by a Hadamard matrix first, which
spreads them out and leaves the product as it was. That needs no calibration data.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .graph import Graph, integers

# Without VNNI, x86 adds two products in 16 bits, and 2 · 255 · 64 is the most that fits.
WEIGHT_RANGE = 64
ACTIVATION_STEP = np.array(1 / 127, np.float32)
ZERO_POINT = np.array(128, np.uint8)
ROTATED_CHANNELS = 32


@dataclass(frozen=True)
class Quantised:
    values: str  # [T, width], uint8
    scales: str  # [T, 1]


def rotation(width: int) -> np.ndarray:
    """An orthogonal matrix for blocks of channels, of a size that divides `width`."""
    size = math.gcd(width, ROTATED_CHANNELS)
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.kron(matrix, [[1, 1], [1, -1]])
    return (matrix / math.sqrt(size)).astype(np.float32)


def quantise_activations(graph: Graph, x: str, width: int) -> Quantised:
    turn = rotation(width)
    blocks = graph("MatMul", graph.reshape(x, -1, len(turn)), graph.constant(turn, shared=True))
    turned = graph.reshape(blocks, -1, width)
    scales = graph("ReduceMax", graph("Abs", turned), integers(1))
    values = graph("QuantizeLinear", graph("Div", turned, scales), ACTIVATION_STEP, ZERO_POINT)
    return Quantised(values, scales)


def quantise_weights(weight: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """[out, in] to int8 [in, out] and scales [out]."""
    turn = torch.from_numpy(rotation(weight.shape[1]))
    turned = (weight.float().reshape(-1, len(turn)) @ turn).view(weight.shape)
    scales = turned.abs().amax(1).clamp(min=torch.finfo().tiny) / WEIGHT_RANGE
    return turned.div_(scales[:, None]).round_().to(
        torch.int8
    ).T.contiguous().numpy(), scales.numpy()


def product(graph: Graph, values: str, weight: Tensor) -> str:
    """values · weightᵀ, still to be multiplied by the tokens' scales."""
    levels, scales = quantise_weights(weight)
    operands = (values, levels, ACTIVATION_STEP, scales, ZERO_POINT)
    return graph("com.microsoft.MatMulIntegerToFloat", *operands)
