"""A request's tokens as a tree in one cache: a row for each token, a path for each sequence.

Sequences that fork from a prefix share its rows, and advance together in one step. Since a row
is never changed, rolling back a draft or reusing a prefix is only a matter of counting rows.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .backend import Backend, Cache, Step
from .tiling import normalise

# A cache grows by at least this many rows.
HEADROOM = 256


@dataclass
class Branch:
    """One sequence: the cache rows of its tokens, in order."""

    rows: list[int] = field(default_factory=list)

    def fork(self) -> "Branch":
        return Branch(self.rows.copy())


@dataclass(frozen=True)
class Feed:
    """Tokens to append to a branch. Logits come back for the last `wanted` of them."""

    branch: Branch
    tokens: Sequence[int]
    wanted: int = 1


class Tree:
    """Belongs to one request at a time. Requests take turns on `processor`, step by step."""

    def __init__(self, backend: Backend, processor: threading.Lock) -> None:
        self.backend, self.processor = backend, processor
        self.cache: Cache = backend.new_cache()
        self.capacity = 0
        self.tokens: list[int] = []  # By row.
        self.trunk = 0  # So many leading rows form one sequence.
        self.tiles: dict[int, np.ndarray] = {}
        self._vectors: dict[int, np.ndarray] = {}

    def resize(self, capacity: int) -> None:
        self.backend.resize(self.cache, capacity, len(self.tokens))
        self.capacity = capacity

    def copy(self, rows: int, capacity: int) -> "Tree":
        """A new tree that starts with the first `rows` of the trunk."""
        tree = Tree(self.backend, self.processor)
        tree.cache, tree.tokens, tree.trunk = self.cache.copy(), self.tokens[:rows], rows
        tree.resize(capacity)
        return tree

    def truncate(self, rows: int) -> None:
        del self.tokens[rows:]
        self.trunk = min(self.trunk, rows)

    def roll_back(self, branch: Branch, count: int) -> None:
        """Takes the last tokens off a branch, and frees their rows if nothing follows them."""
        for _ in range(count):
            if (row := branch.rows.pop()) == len(self.tokens) - 1:
                self.truncate(row)

    def advance(self, feeds: Sequence[Feed]) -> list[np.ndarray]:
        """Runs all the feeds together, and returns each one's logits."""
        first = len(self.tokens)
        tokens = [token for feed in feeds for token in feed.tokens]
        if first + len(tokens) > self.capacity:
            self.resize(first + len(tokens) + max(HEADROOM, first // 4))
        places: list[tuple[Branch, int]] = []  # Each token's branch and position.
        wanted: list[bool] = []
        for feed in feeds:
            count, known, row = len(feed.tokens), len(feed.branch.rows), first + len(places)
            places += [(feed.branch, known + index) for index in range(count)]
            wanted += [False] * (count - feed.wanted) + [True] * feed.wanted
            feed.branch.rows.extend(range(row, row + count))

        logits = []
        while (at := len(self.tokens) - first) < len(tokens):
            part = slice(at, at + self.backend.chunk(len(self.tokens)))
            with self.processor:
                logits.append(self._step(tokens[part], places[part], wanted[part]))
        joined = logits[0] if len(logits) == 1 else np.concatenate(logits)
        return np.split(joined, np.cumsum([feed.wanted for feed in feeds])[:-1])

    def _step(
        self, tokens: list[int], places: list[tuple[Branch, int]], wanted: list[bool]
    ) -> np.ndarray:
        start = len(self.tokens)
        positions = np.array([position for _, position in places])
        # A token whose position equals its row has every earlier row for an ancestor.
        on_trunk = int((positions == np.arange(start, start + len(tokens))).sum())
        visible = None
        if on_trunk < len(tokens):
            visible = np.zeros((len(tokens), start + len(tokens)), bool)
            for index, (branch, position) in enumerate(places):
                if index and places[index - 1][0] is branch:
                    visible[index] = visible[index - 1]
                    visible[index, start + index] = True
                else:
                    visible[index, branch.rows[: position + 1]] = True
        vectors = self._image_vectors(tokens, places)
        step = Step(np.array(tokens), vectors, start, positions, visible, np.flatnonzero(wanted))
        logits = self.backend.step(self.cache, step)
        self.tokens += tokens
        self.trunk += on_trunk
        return logits

    def _image_vectors(self, tokens: list[int], places: list[tuple[Branch, int]]) -> np.ndarray:
        """Encodes a tile when its first token is due, so a cached tile is never encoded."""
        config, vectors = self.backend.config, []
        if config.vision and min(tokens) < 0:
            history = self.tokens + tokens
            for token, (branch, position) in zip(tokens, places, strict=True):
                if token >= 0:
                    continue
                if token not in self._vectors:
                    pixels = normalise(self.tiles[token][None], config.vision)
                    self._vectors[token] = self.backend.encode(pixels)[0]
                run = 0
                while run < position and history[branch.rows[position - run - 1]] == token:
                    run += 1
                vectors.append(self._vectors[token][run % config.vision.tokens_per_tile])
        return np.array(vectors, np.float32).reshape(-1, config.width)

    def forget_branches(self) -> None:
        """Keeps only what a later request can reuse."""
        self.truncate(self.trunk)
        self.tiles, self._vectors = {}, {}
