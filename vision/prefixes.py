"""Keeps the caches of recent requests, so that a shared beginning is computed once."""

import threading
from collections.abc import Generator, Sequence
from contextlib import contextmanager

from .backend import Backend
from .tree import Tree

# Older caches are dropped while they and the newest hold more rows than this.
KEPT_ROWS = 4096


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


class Prefixes:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._trees: list[Tree] = []  # Oldest first.
        # Re-entrant, since the collector may close an abandoned stream at any moment.
        self._lock = threading.RLock()
        self._processor = threading.Lock()

    def clear(self) -> None:
        with self._lock:
            self._trees.clear()

    @contextmanager
    def borrow(self, tokens: Sequence[int], capacity: int) -> Generator[Tree, None, None]:
        """A tree of the caller's own, which holds the longest known prefix of `tokens`."""
        with self._lock:
            tree = self._take(tokens, capacity)
        try:
            yield tree
        finally:
            tree.forget_branches()
            with self._lock:
                self._evict(KEPT_ROWS - tree.capacity)
                self._trees.append(tree)

    def _take(self, tokens: Sequence[int], capacity: int) -> Tree:
        tree = max(
            self._trees,
            key=lambda tree: shared_length(tree.tokens, tokens),
            default=Tree(self.backend, self._processor),
        )
        rows = shared_length(tree.tokens, tokens)
        # A cache that mostly holds something else is left for its own kind of request.
        if 2 * rows < len(tree.tokens) and tree.capacity + capacity <= KEPT_ROWS:
            self._evict(KEPT_ROWS - capacity)
            return tree.copy(rows, capacity)
        self._trees = [other for other in self._trees if other is not tree]
        self._evict(KEPT_ROWS - capacity)
        tree.truncate(rows)
        if not capacity <= tree.capacity <= 2 * capacity:
            tree.resize(capacity)
        return tree

    def _evict(self, room: int) -> None:
        while self._trees and sum(tree.capacity for tree in self._trees) > room:
            del self._trees[0]
