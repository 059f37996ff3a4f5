"""Holds a reply to a Lark grammar, through llguidance."""

from collections.abc import Sequence

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from tokenizers import Tokenizer

from .errors import CrossfootError


class Vocabulary:
    """A tokenizer's tokens, indexed for grammars. Slow to build, so a model keeps one."""

    def __init__(self, tokenizer: Tokenizer, stop_tokens: Sequence[int]) -> None:
        self.index = LLTokenizer(tokenizer.to_str(), eos_token=stop_tokens[-1])


class Constraint:
    """Where one reply stands in its grammar."""

    def __init__(self, grammar: str, vocabulary: Vocabulary) -> None:
        self._matcher = LLMatcher(vocabulary.index, grammar, log_level=0)
        self._size = vocabulary.index.vocab_size
        self._check()

    def forced(self) -> list[int]:
        """The next tokens, as far as the grammar leaves no choice."""
        return self._matcher.compute_ff_tokens()

    def allowed(self) -> np.ndarray:
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        self._check()
        return np.flatnonzero(np.unpackbits(bits, count=self._size, bitorder="little"))

    def follow(self, token: int) -> None:
        self._matcher.consume_token(token)
        self._check()

    @property
    def complete(self) -> bool:
        return self._matcher.is_stopped()

    def _check(self) -> None:
        if self._matcher.is_error():
            cause = " ".join(self._matcher.get_error().split())
            raise CrossfootError(f"The grammar cannot be used: {cause[:200]}")
