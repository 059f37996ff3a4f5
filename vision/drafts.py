"""Guesses a reply's next tokens from text that it seems to be copying."""

from collections.abc import Sequence

import numpy as np

# A wrong guess costs time, so the prompt is trusted only after this many tokens have matched.
PROMPT_MATCH = 4
LONGEST_GUESS = 16
# A supplied draft is expected to match: it counts as having matched this many tokens more.
DRAFT_TRUST = 4
_START = -1


class Drafter:
    """Follows the longest match between the end of the reply and the draft or the prompt."""

    def __init__(self, prompt: Sequence[int], draft: Sequence[int] = ()) -> None:
        self._source = np.array([_START, *draft, _START, *prompt], np.int64)
        self._in_draft = np.arange(len(self._source)) <= len(draft)
        # How many tokens of the reply's end match the source up to and including each place.
        self._matched = np.zeros(len(self._source), np.int64)
        self._matched[0] = bool(draft)
        self._place = 0

    def follow(self, token: int) -> None:
        self._matched[1:] = (self._matched[:-1] + 1) * (self._source[1:] == token)
        self._matched[0] = 0

    def guess(self, most: int) -> list[int]:
        trust = self._matched + DRAFT_TRUST * (self._in_draft & (self._matched > 0))
        if (best := int(trust.max())) < PROMPT_MATCH:
            return []
        # Tables repeat themselves: of equal matches, take the next one along.
        places = np.flatnonzero(trust == best)
        self._place = int(places[np.searchsorted(places, self._place) % len(places)])
        ahead = self._source[self._place + 1 :][: min(best, most, LONGEST_GUESS)]
        return ahead[np.cumprod(ahead >= 0, dtype=bool)].tolist()
