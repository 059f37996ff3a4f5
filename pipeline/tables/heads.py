"""The head of a table without boxes: which columns each phrase stands over, in which tier."""

import re
from itertools import pairwise

from ..geometry import Box
from ..layout.phrases import Line, Phrase
from .columns import Column, cut_between, nearest, under
from .grid import Entry
from .ruling import Ruling

HEAD_GAP = 0.42  # ems; a gap wider than a space, between two columns, parts two heads
STACK_GAP = 0.9  # ems of white between the lines of one head
OFF_CENTRE = 1.6  # ems by which a head may miss the middle of the columns that it spans

_DATED = re.compile(r"(19|20)\d\d")
_PERIOD = re.compile(r"(?i)\b(ended|ending|as of|as at)\b|\d,$|^\(.*\)$")


def add_empty_columns(columns: list[Column], head: list[Line]) -> None:
    """A head with no figure under it still has a column."""
    for line in [line for line in head if len(line.phrases) > 1][-1:]:
        claimed = [nearest(phrase, columns) for phrase in line.phrases]
        for phrase, col in zip(line.phrases, claimed, strict=True):
            if claimed.count(col) > 1 and not under(phrase, columns) and phrase.x0 > columns[0].x1:
                columns.append(Column(phrase.x0, phrase.x1))
    columns.sort(key=lambda column: column.x0)


def head_entries(head: list[Line], columns: list[Column], ruling: Ruling) -> list[Entry]:
    """Read the head from the bottom up, stacking each phrase on what is under it."""
    entries: list[Entry] = []  # `row` counts tiers from the bottom until the end
    tops: dict[int, Entry] = {}  # the highest entry so far over each column
    for line in reversed(head):
        phrases = [piece for whole in line.phrases for piece in _parted(whole, columns, ruling)]
        spans = _spans(phrases, columns, tops, ruling)
        for phrase, (first, last) in zip(phrases, spans, strict=True):
            below = [tops[col] for col in range(first, last + 1) if col in tops]
            same = below and (below[0].col, below[0].col_span) == (first, last - first + 1)
            if same and any(other is below[0].phrases[0] for other in phrases):
                below[0].phrases.append(phrase)
            elif same and _one_head(phrase, below[0], ruling):
                below[0].phrases.insert(0, phrase)
            else:
                tier = max((entry.row + 1 for entry in below), default=0)
                entry = Entry(tier, first, [phrase], col_span=last - first + 1, head=True)
                entries.append(entry)
                tops |= dict.fromkeys(range(first, last + 1), entry)
    height = max((entry.row for entry in entries), default=0)
    for entry in entries:
        entry.row = height - entry.row
    return entries


def _underline(phrase: Phrase, ruling: Ruling) -> Box | None:
    rules = ruling.between(phrase.y1 - 0.35 * phrase.size, phrase.y1 + 0.9 * phrase.size)
    return next((rule for rule in rules if rule.x0 <= phrase.middle <= rule.x1), None)


def _parted(phrase: Phrase, columns: list[Column], ruling: Ruling) -> list[Phrase]:
    if len(phrase.words) == 1 or len(under(phrase, columns)) < 2:
        return [phrase]
    gaps = [(b.x0 - a.x1) / phrase.size for a, b in pairwise(phrase.words)]
    rule = _underline(Phrase(phrase.words[:1]), ruling)
    if (
        rule
        and rule.x1 < phrase.words[-1].x0 + 1
        and rule is not _underline(Phrase(phrase.words[-1:]), ruling)
    ):
        return cut_between(phrase, columns, 0.1)
    if all(_DATED.fullmatch(word.text) for word in phrase.words):
        return cut_between(phrase, columns, 0.1)
    pitches = [(word.x1 - word.x0) / len(word.text) for word in phrase.words]
    typewritten = max(pitches) < 1.01 * min(pitches)
    space = min(gaps) if len(gaps) > 1 or typewritten else 0
    return cut_between(phrase, columns, max(HEAD_GAP, 1.3 * space))


def _one_head(phrase: Phrase, below: Entry, ruling: Ruling) -> bool:
    lower = below.phrases[0]
    if lower.y0 - phrase.y1 > STACK_GAP * phrase.size:
        return False
    if below.col_span > 1 and (phrase.text.endswith(")") or lower.text.startswith("(")):
        return False
    return not ruling.parts(
        phrase.middle, phrase.y1 - 0.3 * phrase.size, lower.y0 + 0.3 * lower.size
    )


def _spans(
    phrases: list[Phrase], columns: list[Column], tops: dict[int, Entry], ruling: Ruling
) -> list[tuple[int, int]]:
    """The first and last column of each phrase of a line."""
    spans = [_covered(phrase, columns) for phrase in phrases]
    rules = [_underline(phrase, ruling) for phrase in phrases]
    values = [index for index, span in enumerate(spans) if span[0] > 0]
    groups = _repeats(tops, len(values))
    for index in values:
        phrase, rule, (first, last) = phrases[index], rules[index], spans[index]
        low = spans[index - 1][1] + 1 if index else 1
        high = spans[index + 1][0] - 1 if index + 1 < len(spans) else len(columns) - 1
        ruled = [
            col
            for col, column in enumerate(columns)
            if rule
            and rule.x0 - 1
            < column.x1 - min(phrase.size, (column.x1 - column.x0) / 2)
            < rule.x1 + 1
        ]
        if (
            ruled
            and rules.count(rule) == 1
            and ruled[0] > 0
            and low <= ruled[0] <= last
            and first <= ruled[-1] <= high
        ):
            spans[index] = ruled[0], ruled[-1]
        elif (
            groups
            and groups[values.index(index)][0] <= first <= last <= groups[values.index(index)][1]
            and (len(values) > 1 or _PERIOD.search(phrase.text))
            and _over(phrase, groups[values.index(index)], columns, tops)
        ):
            spans[index] = groups[values.index(index)]
        elif tops and (last > first or _wider_than_one(phrase, first, columns, tops, rule)):
            spans[index] = _centred(phrase, (first, last), (low, high), columns, tops)
    return spans


def _covered(phrase: Phrase, columns: list[Column]) -> tuple[int, int]:
    """The columns that a phrase stands over by more than a hair."""
    met = [
        col
        for col, column in enumerate(columns)
        if min(column.x1, phrase.x1) - max(column.x0, phrase.x0)
        > min(phrase.size, (column.x1 - column.x0) / 2)
    ]
    if met[:1] == [0] and phrase.x0 < columns[0].middle:
        return 0, 0
    met = [col for col in met if col]
    if not met:
        col = nearest(phrase, columns)
        col = 1 if col == 0 and phrase.x0 > columns[0].x1 else col
        return col, col
    return met[0], met[-1]


def _repeats(tops: dict[int, Entry], count: int) -> list[tuple[int, int]]:
    """`count` runs of columns under which the same heads recur, as "2023 2022 2023 2022"."""
    heads = list(dict.fromkeys(tops[col] for col in sorted(tops) if col))
    if not count or len(heads) % count or len(heads) < 2 * count:
        return []
    size = len(heads) // count
    runs = [heads[at : at + size] for at in range(0, len(heads), size)]
    texts = [[entry.text for entry in run] for run in runs]
    if count == 1 and not all(_DATED.search(text) for text in texts[0]):
        return []
    if any(text != texts[0] for text in texts) or len(set(texts[0])) < size:
        return []
    return [(run[0].col, run[-1].col + run[-1].col_span - 1) for run in runs]


def _wider_than_one(
    phrase: Phrase, col: int, columns: list[Column], tops: dict[int, Entry], rule: Box | None
) -> bool:
    """Whether a phrase that stands over one column, or none, is meant for its neighbours too."""
    if col not in tops:
        return False
    lower = tops[col].phrases[0]
    if tops[col].col_span > 1:
        return True
    reach = 0.6 * phrase.size
    stacked = (
        min(abs(phrase.x1 - lower.x1), abs(phrase.x0 - lower.x0), abs(phrase.middle - lower.middle))
        < reach
    )
    if not stacked:
        return True
    neighbours = [tops[other] for other in (col - 1, col + 1) if other in tops and other]
    dated = len(neighbours) == 2 and all(_DATED.search(e.text) for e in [*neighbours, tops[col]])
    return (
        dated
        and bool(_PERIOD.search(phrase.text))
        or rule is not None
        and rule.width > 2.5 * (columns[col].x1 - columns[col].x0)
        and len(neighbours) == 2
    )


def _centred(
    phrase: Phrase,
    covered: tuple[int, int],
    free: tuple[int, int],
    columns: list[Column],
    tops: dict[int, Entry],
) -> tuple[int, int]:
    """The widest run of whole lower heads that has the phrase at its middle."""

    def edges(col: int) -> tuple[float, float]:
        lower = tops[col].phrases if col in tops and tops[col].col_span == 1 else []
        return min([columns[col].x0, *(p.x0 for p in lower)]), max(
            [columns[col].x1, *(p.x1 for p in lower)]
        )

    runs = []
    for first in range(free[0], covered[0] + 1):
        for last in range(covered[1], free[1] + 1):
            heads = list(dict.fromkeys(tops[col] for col in range(first, last + 1) if col in tops))
            if heads and (heads[0].col < first or heads[-1].col + heads[-1].col_span > last + 1):
                continue
            if any(entry.phrases[0].y0 < phrase.y1 - 0.3 * phrase.size for entry in heads):
                continue  # that head rises beside the phrase, not under it
            miss = abs((edges(first)[0] + edges(last)[1]) / 2 - phrase.middle) / phrase.size
            runs.append(
                (max(miss, OFF_CENTRE + 0.15 * (last - first)) - 0.16 * (last - first), first, last)
            )
    return min(runs)[1:] if runs else covered


def _over(
    phrase: Phrase, span: tuple[int, int], columns: list[Column], tops: dict[int, Entry]
) -> bool:
    """Whether a phrase may head a run of columns, and is not the top line of its last one's head."""
    lower = tops[span[1]].phrases[0] if span[1] in tops else None
    if (
        lower is None
        or lower.y0 - phrase.y1 > STACK_GAP * phrase.size
        or _PERIOD.search(phrase.text)
    ):
        return True
    return _covered(phrase, columns)[0] < span[1] and (
        _covered(phrase, columns)[1] > span[0] or bool(_DATED.search(lower.text))
    )
