"""Guesses a reply's next tokens from text that it seems to be copying."""

from collections.abc import Sequence

import numpy as np

# Checking a guessed token costs about a fifth of a step, so guesses grow with the evidence: one
# token more than has matched, if this share of the places that match agree on what comes next.
AGREEMENT = 0.6
LONGEST_GUESS = 12
# A supplied draft is expected to match: it counts as having matched this many tokens more.
DRAFT_TRUST = 4
_BREAK = -1


class Drafter:
    """Follows the longest match of the reply's end in the draft, the prompt or the reply."""

    def __init__(self, prompt: Sequence[int], draft: Sequence[int] = ()) -> None:
        self._source = np.array([_BREAK, *draft, _BREAK, *prompt], np.int64)
        self._draft_end = len(draft) + 1
        # How many tokens of the reply's end match the source up to and including each place.
        self._matched = np.zeros(len(self._source), np.int64)
        self._matched[0] = bool(draft)
        self._place = 0

    def follow(self, token: int) -> None:
        matched = (self._matched[:-1] + 1) * (self._source[1:] == token)
        self._matched = np.concatenate([[0], matched, [0]])
        self._source = np.append(self._source, token)

    def guess(self, most: int) -> list[int]:
        trust = self._matched[:-1].copy()
        trust[: self._draft_end] += DRAFT_TRUST * (trust[: self._draft_end] > 0)
        if not (best := int(trust.max())):
            return []
        places = np.flatnonzero(trust == best)
        if places[0] < self._draft_end:
            # Tables repeat themselves: of equal matches, take the next one along.
            place = self._place = places[np.searchsorted(places, self._place) % len(places)]
        else:
            following = self._source[places + 1]
            agreeing = places[following == np.sort(following)[len(following) // 2]]
            if len(agreeing) <= AGREEMENT * len(places):
                return []
            place = agreeing[-1]
        ahead = self._source[place + 1 :][: min(best + 1, most, LONGEST_GUESS)]
        return ahead[np.cumprod(ahead >= 0, dtype=bool)].tolist()
