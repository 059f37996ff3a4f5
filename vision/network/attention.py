"""Attention, and what it knows of other tokens: their positions, visibility and cached rows."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..config import ModelConfig


@dataclass
class Rows:
    """The cache: one row for each token of whatever a module needs from earlier tokens.

    A module keeps no other state, so any prefix of the rows is a valid cache.
    """

    capacity: int
    stores: dict[tuple[nn.Module, str], Tensor] = field(default_factory=dict)

    def write(self, key: tuple[nn.Module, str], start: int, new: Tensor) -> Tensor:
        """Stores [..., T, width] from row `start`, and returns all the rows up to its end."""
        if key not in self.stores:
            self.stores[key] = new.new_empty((*new.shape[:-2], self.capacity, new.shape[-1]))
        store, end = self.stores[key], start + new.shape[-2]
        store[..., start:end, :] = new
        return store[..., :end, :]

    def copy(self) -> "Rows":
        return Rows(self.capacity, self.stores.copy())


@dataclass(frozen=True)
class Context:
    positions: Tensor  # [T]
    visible: Tensor | None = None  # [T, S]; None is causal, with S = T or T = 1
    cache: Rows | None = None
    start: int = 0

    def remember(self, owner: nn.Module, name: str, new: Tensor) -> Tensor:
        """Appends [..., T, width] to the cache, and returns all of [..., S, width]."""
        return self.cache.write((owner, name), self.start, new) if self.cache else new


def rotary_angles(positions: Tensor, width: int, base: float) -> Tensor:
    """[T, width / 2], in float32."""
    exponents = torch.arange(0, width, 2, device=positions.device).float() / width
    return positions.float()[:, None] * (1 / base**exponents)


def rotate(x: Tensor, angles: Tensor) -> Tensor:
    """RoPE on [..., T, width], pairing channel i with i + width / 2."""
    cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
    first, second = x.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


class CausalMixing(nn.Module):
    """RoPE and softmax attention, from packed queries, keys and values. It has no weights."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads, self.kv_heads, self.width = config.heads, config.kv_heads, config.head_width
        self.scale = config.attention_scale or config.head_width**-0.5
        self.rope_base = config.rope_base

    def forward(self, qkv: Tensor, context: Context) -> Tensor:
        heads = qkv.unflatten(-1, (-1, self.width)).transpose(1, 2)  # [B, H + 2 kv, T, width]
        angles = rotary_angles(context.positions, self.width, self.rope_base)
        rotated = rotate(heads[:, : -self.kv_heads], angles)
        mixed = functional.scaled_dot_product_attention(
            rotated[:, : self.heads],
            context.remember(self, "keys", rotated[:, self.heads :]),
            context.remember(self, "values", heads[:, -self.kv_heads :]),
            attn_mask=context.visible,
            is_causal=context.visible is None and qkv.shape[1] > 1,
            scale=self.scale,
            enable_gqa=True,
        )
        return mixed.transpose(1, 2).flatten(2)


class GroupedAttention(nn.Module):
    """Several query heads to each key and value head."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        packed = (config.heads + 2 * config.kv_heads) * config.head_width
        self.qkv = nn.Linear(config.width, packed, bias=False)
        self.mixing = CausalMixing(config)
        self.out = nn.Linear(config.heads * config.head_width, config.width, bias=False)

    def forward(self, x: Tensor, context: Context) -> Tensor:
        return self.out(self.mixing(self.qkv(x), context))


ATTENTIONS = {"grouped": GroupedAttention}
