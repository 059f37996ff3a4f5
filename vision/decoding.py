"""Greedy decoding and scoring over a token tree. Drafts and forced tokens only save steps."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from .tree import Branch, Feed, Tree

if TYPE_CHECKING:
    from .drafts import Drafter
    from .grammar import Constraint

# Logits for this many tokens are held at once when scoring.
SCORED_TOKENS = 256


@dataclass
class Reply:
    """One sequence being decoded. `unread` are its tokens that the model has yet to see."""

    branch: Branch
    unread: list[int]
    room: int
    stop_tokens: Collection[int]
    drafter: Drafter | None = None
    constraint: Constraint | None = None
    tokens: list[int] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return self.room <= 0 or bool(self.constraint and self.constraint.complete)

    def take_forced(self) -> None:
        for token in self.constraint.forced() if self.constraint else ():
            if not self.done:
                self._take(token)

    def guess(self) -> list[int]:
        return self.drafter.guess(self.room - 1) if self.drafter else []

    def verify(self, guesses: list[int], logits: np.ndarray) -> int:
        """Takes the model's choices while they equal the guesses, and one more.

        Returns how many guesses were right.
        """
        right = 0
        for row, guess in zip(logits, [*guesses, None], strict=True):
            token = self._choose(row)
            self._take(token)
            if token != guess or self.done:
                break
            right += 1
        self.unread = self.tokens[-1:]
        return right

    def _choose(self, logits: np.ndarray) -> int:
        if not self.constraint:
            return int(logits.argmax())
        allowed = np.array(self.constraint.forced()[:1] or self.constraint.allowed())
        return int(allowed[logits[allowed].argmax()])

    def _take(self, token: int) -> None:
        if token in self.stop_tokens:
            self.room = 0
            return
        self.room -= 1
        self.tokens.append(token)
        self.unread.append(token)
        for follower in (self.drafter, self.constraint):
            if follower:
                follower.follow(token)


def decode(tree: Tree, replies: Sequence[Reply]) -> Iterator[None]:
    """Advances all the replies together until they are done, pausing after each step."""
    while True:
        for reply in replies:
            if not reply.done:
                reply.take_forced()
        active = [(reply, reply.guess()) for reply in replies if not reply.done]
        if not active:
            yield
            return
        feeds = [
            Feed(reply.branch, reply.unread + ahead, len(ahead) + 1) for reply, ahead in active
        ]
        for (reply, ahead), logits in zip(active, tree.advance(feeds), strict=True):
            tree.roll_back(reply.branch, len(ahead) - reply.verify(ahead, logits))
        yield


def log_probabilities(logits: np.ndarray, tokens: Sequence[int]) -> np.ndarray:
    """Of `tokens[i]` under `logits[i]`."""
    shifted = logits - logits.max(-1, keepdims=True)
    chosen = shifted[np.arange(len(tokens)), tokens]
    return chosen - np.log(np.exp(shifted, out=shifted).sum(-1))


def score(tree: Tree, unread: list[int], candidates: Sequence[list[int]]) -> list[float]:
    """The mean log-probability of each candidate, after the tree's trunk and `unread`."""
    trunk = Branch(list(range(tree.trunk)))
    (first,) = tree.advance([Feed(trunk, unread)])
    totals = [float(log_probabilities(first, tokens[:1])[0]) for tokens in candidates]
    waiting = [(index, trunk.fork()) for index, tokens in enumerate(candidates) if len(tokens) > 1]
    while waiting:
        feeds, targets, room = [], [], SCORED_TOKENS
        while waiting and room:
            index, branch = waiting[0]
            rest = candidates[index][len(branch.rows) - len(trunk.rows) :]
            count = min(room, len(rest) - 1)
            feeds.append(Feed(branch, rest[:count], count))
            targets.append((index, rest[1 : count + 1]))
            room -= count
            if count == len(rest) - 1:
                del waiting[0]
        for (index, tokens), logits in zip(targets, tree.advance(feeds), strict=True):
            totals[index] += float(log_probabilities(logits, tokens).sum())
        if not waiting or waiting[0][1] is not feeds[-1].branch:
            tree.truncate(len(trunk.rows))
    return [total / len(tokens) for total, tokens in zip(totals, candidates, strict=True)]
