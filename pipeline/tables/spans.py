"""Which columns each phrase of a head stands over."""

import re
from itertools import pairwise

from ..geometry import Box
from ..layout.phrases import Phrase
from ..meaning.periods import clues_in
from ..numerals import is_year
from .columns import Column, nearest
from .grid import Entry
from .lines import ALIGNED
from .ruling import Ruling

Span = tuple[int, int]  # the first column and the last

STACK_GAP = 1.1  # ems of white between the lines of one head
NEARER = 1.6  # times as far from one head as from the next
OFF_CENTRE = 1.6  # ems by which a head may miss the middle of the columns that it spans

DATED = re.compile(r"(19|20)\d\d")
PERIOD = re.compile(r"(?i)\b(ended|ending|as of|as at)\b|\d,$|^\(.*\)$")


def head_spans(
    phrases: list[Phrase], columns: list[Column], tops: dict[int, Entry], ruling: Ruling
) -> list[Span]:
    """The columns of each phrase of a line: by rules, else by repeats, else by centring."""
    spans = [_covered(phrase, columns) for phrase in phrases]
    rules = [underline(phrase, ruling) for phrase in phrases]
    values = [index for index, span in enumerate(spans) if span[0] > 0]
    groups = dict(
        zip(values, _repeats(tops, len(values)) or _year_runs(tops, len(values)), strict=False)
    )
    for index in values:
        phrase, rule, (first, last) = phrases[index], rules[index], spans[index]
        low = spans[index - 1][1] + 1 if index else 1
        high = spans[index + 1][0] - 1 if index + 1 < len(spans) else len(columns) - 1
        own_rule = rule if rules.count(rule) == 1 else None
        if own_rule and not _belongs(phrase, own_rule):
            own_rule = None
        drawn = (
            _within(box, columns, phrase.size) for box in (own_rule, _walled(phrase, ruling)) if box
        )
        ruled = next(
            (s for s in drawn if s and low <= s[0] <= last and first <= s[1] <= high), None
        )
        group = groups.get(index)
        if ruled and (own_rule or tops):
            spans[index] = ruled
        elif below := _stacks_on(phrase, tops.get(first), columns, ruling):
            spans[index] = below.col, below.col + below.col_span - 1
        elif (
            group
            and group[0] <= first <= last <= group[1]
            and (len(values) > 1 or PERIOD.search(phrase.text) or clues_in(phrase.text).months)
            and _over(phrase, group, columns, tops)
        ):
            spans[index] = group
        elif tops and (last > first or _wider_than_one(phrase, first, columns, tops, rule)):
            # A column that is nearer to the next phrase is that one's.
            for other in phrases[index + 1 : index + 2]:
                while high > last and columns[high].middle - phrase.middle > NEARER * abs(
                    other.middle - columns[high].middle
                ):
                    high -= 1
            spans[index] = _centred(phrase, (first, last), (low, high), columns, tops)
    return spans


def underline(phrase: Phrase, ruling: Ruling) -> Box | None:
    rules = ruling.between(phrase.y1 - 0.35 * phrase.size, phrase.y1 + 0.9 * phrase.size)
    return next((rule for rule in rules if rule.x0 <= phrase.middle <= rule.x1), None)


def _stacks_on(
    phrase: Phrase, below: Entry | None, columns: list[Column], ruling: Ruling
) -> Entry | None:
    """The head of which this phrase is plainly an upper line."""
    if below is None or DATED.search(below.text + phrase.text) or PERIOD.search(phrase.text):
        return None
    lower = below.phrases[0]
    if lower.y0 - phrase.y1 > STACK_GAP * phrase.size / 2 or lower.bold != phrase.bold:
        return None
    if ruling.parts(phrase.middle, phrase.y1 - 0.3 * phrase.size, lower.y0 + 0.3 * lower.size):
        return None
    last = _covered(phrase, columns)[1]
    centred = abs(phrase.middle - lower.middle) < phrase.size / 2
    flush = abs(phrase.x0 - lower.x0) < 1
    return (
        below
        if last < below.col + below.col_span and (flush or (centred and below.col_span > 1))
        else None
    )


def _belongs(phrase: Phrase, rule: Box) -> bool:
    """A head is centred on its own rule, or flush with one end of it."""
    flush = min(phrase.x0 - rule.x0, rule.x1 - phrase.x1) < OFF_CENTRE * phrase.size
    return flush or abs((rule.x0 + rule.x1) / 2 - phrase.middle) < rule.width / 8


def _walled(phrase: Phrase, ruling: Ruling) -> Box | None:
    """The stretch between the vertical rules on either side of a phrase."""
    walls = [rule.x0 for rule in ruling.down if rule.y0 < phrase.y1 - 2 < rule.y1]
    left, right = [x for x in walls if x < phrase.x0], [x for x in walls if x > phrase.x1]
    if not left or not right or abs(max(left) + min(right) - 2 * phrase.middle) > 2 * phrase.size:
        return None
    return Box(max(left), phrase.y0, min(right), phrase.y1)


def _within(stretch: Box, columns: list[Column], size: float) -> Span | None:
    """The columns whose last digits lie within a stretch."""
    ends = [max(column.x1 - size, column.middle) for column in columns]
    inside = [col for col, end in enumerate(ends) if stretch.x0 - 1 < end < stretch.x1 + 1]
    return (inside[0], inside[-1]) if inside else None


def _covered(phrase: Phrase, columns: list[Column]) -> Span:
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


def _repeats(tops: dict[int, Entry], count: int) -> list[Span]:
    """`count` runs of columns under which the same heads recur, as "2023 2022 2023 2022"."""
    heads = list(dict.fromkeys(tops[col] for col in sorted(tops) if col))
    if not count or len(heads) % count or len(heads) < 2 * count:
        return []
    size = len(heads) // count
    runs = [heads[at : at + size] for at in range(0, len(heads), size)]
    texts = [[entry.text for entry in run] for run in runs]
    if count == 1 and not _alike(texts[0]):
        return []
    if any(text != texts[0] for text in texts) or len(set(texts[0])) < size:
        return []
    return [(run[0].col, run[-1].col + run[-1].col_span - 1) for run in runs]


def _alike(heads: list[str]) -> bool:
    """Whether the heads are all bare years, or all fuller dates."""
    return all(map(DATED.search, heads)) and len(set(map(is_year, heads))) == 1


def _year_runs(tops: dict[int, Entry], count: int) -> list[Span]:
    """`count` runs of falling or of rising years, as in "2025 2024, 2025 2024, 2024"."""
    years = [(col, int(tops[col].text[:4])) for col in sorted(tops) if is_year(tops[col].text)]
    falling = len(years) > 1 and years[0][1] > years[1][1]
    runs = [[col] for col, _ in years[:1]]
    for (before, earlier), (col, year) in pairwise(years):
        if col != before + 1 or not (year < earlier if falling else year > earlier):
            runs.append([])
        runs[-1].append(col)
    return [(run[0], run[-1]) for run in runs] if len(runs) == count else []


def _wider_than_one(
    phrase: Phrase, col: int, columns: list[Column], tops: dict[int, Entry], rule: Box | None
) -> bool:
    """Whether a phrase that stands over one column, or none, is meant for its neighbours too."""
    if col not in tops:
        return False
    lower = tops[col].phrases[0]
    offsets = (phrase.x0 - lower.x0, phrase.middle - lower.middle, phrase.x1 - lower.x1)
    if tops[col].col_span > 1 or min(map(abs, offsets)) > ALIGNED * phrase.size:
        return True
    if col < 2 or col - 1 not in tops or col + 1 not in tops:
        return False
    # It stands squarely over the middle one of three heads.
    if is_year(phrase.text) and not DATED.search(lower.text):
        return True
    if PERIOD.search(phrase.text) and _alike([tops[col + step].text for step in (-1, 0, 1)]):
        return True
    return rule is not None and rule.x0 < columns[col - 1].x1 and rule.x1 > columns[col + 1].x0


def _centred(
    phrase: Phrase,
    covered: Span,
    free: Span,
    columns: list[Column],
    tops: dict[int, Entry],
) -> Span:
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


def _over(phrase: Phrase, span: Span, columns: list[Column], tops: dict[int, Entry]) -> bool:
    """Whether a phrase may head a run of columns, and is not the top line of one of their heads."""
    lower = tops[span[1]].phrases[0] if span[1] in tops else None
    if (
        lower is None
        or lower.y0 - phrase.y1 > STACK_GAP * phrase.size
        or PERIOD.search(phrase.text)
    ):
        return True
    if is_year(lower.text) and any(clues_in(phrase.text)):
        return True
    return _covered(phrase, columns)[0] < span[1] and (
        _covered(phrase, columns)[1] > span[0] or bool(DATED.search(lower.text))
    )
