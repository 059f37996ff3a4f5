"""Keeps the caches of recent requests, so that a shared beginning is computed once."""

import threading
from collections.abc import Generator, Sequence
from contextlib import contextmanager

from .backend import Backend
from .tree import Tree

# Rows of cache kept beside a running request's own. Its own are not limited by this.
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
            matches = [(shared_length(tree.tokens, tokens), tree) for tree in self._trees]
            rows, best = max(matches, key=lambda match: match[0], default=(0, None))
            del matches
            # A cache that mostly matches is taken over. So is one that would not be kept.
            if best and (2 * rows > len(best.tokens) or best.capacity + capacity > KEPT_ROWS):
                self._trees.remove(best)
                tree, best = best, None
                tree.truncate(rows)
                if not rows and tree.capacity < capacity:
                    tree.cache = None
            else:
                tree = Tree(self.backend, self._processor)
            self._evict(KEPT_ROWS - capacity)
            tree.reserve(capacity, best, rows)
            del best
        try:
            yield tree
        finally:
            tree.forget_branches()
            with self._lock:
                self._evict(KEPT_ROWS - tree.capacity)
                self._trees.append(tree)

    def _evict(self, room: int) -> None:
        while self._trees and sum(tree.capacity for tree in self._trees) > room:
            del self._trees[0]
