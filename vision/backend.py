"""The seam between decoding, which is written once, and whatever does the arithmetic."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .config import ModelConfig

Cache = Any


@dataclass(frozen=True)
class Step:
    """T tokens to append to a cache, as rows `start` to `start + T`.

    They may belong to several sequences, which may share earlier rows.
    """

    tokens: np.ndarray  # [T]; negative where an image vector stands
    image_vectors: np.ndarray  # [negative tokens, d]
    start: int
    positions: np.ndarray  # [T]
    visible: np.ndarray | None  # [T, start + T]; None if each token sees all rows up to its own
    wanted: np.ndarray  # which of the T tokens' logits to return


class Backend(Protocol):
    config: ModelConfig
    context: int  # The most tokens that one sequence may hold.

    def chunk(self, rows: int) -> int:
        """The most tokens to run in one step, after `rows` cached ones."""
        ...

    def new_cache(self) -> Cache:
        """An empty cache. Its `copy()` shares the rows, until either is resized."""
        ...

    def resize(self, cache: Cache, capacity: int, rows: int) -> None:
        """Moves the first `rows` into new room, layer by layer, so that memory never doubles."""
        ...

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        """Normalised tiles [N, RGB, side, side] to image vectors [N, tokens per tile, d]."""
        ...

    def step(self, cache: Cache, step: Step) -> np.ndarray:
        """Logits [wanted, vocabulary] in float32."""
        ...
