"""The head of a table without boxes: its lines to stacked and spanning cells."""

import re
from itertools import pairwise

from ..layout.phrases import Line, Phrase
from ..vocabulary import says
from .columns import Column, cut_between, nearest, under
from .grid import Entry
from .ruling import Ruling
from .spans import DATED, PERIOD, STACK_GAP, head_spans, underline

HEAD_GAP = 0.42  # ems; a gap wider than a space, between two columns, parts two heads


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
    groups: dict[int, Entry] = {}  # the same, seen through those that span the whole table
    notes = [line for line in head if _is_note(line, columns)]
    for line in reversed([line for line in head if line not in notes]):
        phrases = [piece for whole in line.phrases for piece in _parted(whole, columns, ruling)]
        spans = head_spans(phrases, columns, groups, ruling)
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
                if not groups or entry.col_span < len(columns) - 1:
                    groups |= dict.fromkeys(range(first, last + 1), entry)
    _cover_bare_columns(entries, columns)
    height = max((entry.row for entry in entries), default=0)
    for entry in entries:
        entry.row = height - entry.row
    for line in notes:
        for entry in entries if line is head[0] else ():
            entry.row += 1
        row = 0 if line is head[0] else max((entry.row + 1 for entry in entries), default=0)
        entries.append(Entry(row, 1, line.phrases, col_span=len(columns) - 1, head=True))
    return entries


def _cover_bare_columns(entries: list[Entry], columns: list[Column]) -> None:
    """A column with no head shares its neighbour's, if that is centred over the two."""
    for col in range(1, len(columns)):
        if any(
            entry.col <= col < entry.col + entry.col_span and not entry.row for entry in entries
        ):
            continue
        for entry in entries:
            first, last = entry.col, entry.col + entry.col_span - 1
            if entry.row or not first or col not in (first - 1, last + 1):
                continue
            middle = entry.phrases[-1].middle
            alone = (columns[first].x0 + columns[last].x1) / 2
            both = (columns[min(first, col)].x0 + columns[max(last, col)].x1) / 2
            if abs(both - middle) < abs(alone - middle):
                entry.col, entry.col_span = min(first, col), entry.col_span + 1
                break


def _is_note(line: Line, columns: list[Column]) -> bool:
    """Whether the line is a unit note set amid the figures' columns, and so meant for them all."""
    middle = (columns[1].x0 + columns[-1].x1) / 2
    amid = len(columns) > 2 and line.x0 - 2 * line.size < middle < line.x1 + 2 * line.size
    if not (amid and len(line.phrases) == 1 and line.text[0] == "("):
        return False
    astride = len(under(line.phrases[0], columns)) != 1 and "audited" in line.text
    return astride or says(line.text, "unit_note")


def _parted(phrase: Phrase, columns: list[Column], ruling: Ruling) -> list[Phrase]:
    if len(phrase.words) == 1 or len(under(phrase, columns)) < 2:
        return [phrase]
    gaps = [(b.x0 - a.x1) / phrase.size for a, b in pairwise(phrase.words)]
    rule = underline(Phrase(phrase.words[:1]), ruling)
    if (
        rule
        and rule.x1 < phrase.words[-1].x0 + 1
        and rule is not underline(Phrase(phrase.words[-1:]), ruling)
    ):
        return cut_between(phrase, columns, 0.1)
    met = under(phrase, columns)
    one_each = len(met) == len(phrase.words) > 2 and all(
        under(Phrase([word]), columns) == [column]
        for word, column in zip(phrase.words, met, strict=True)
    )
    if (one_each and not PERIOD.search(phrase.text)) or all(
        DATED.fullmatch(word.text) for word in phrase.words
    ):
        return cut_between(phrase, columns, 0.1)
    pitches = [(word.x1 - word.x0) / len(word.text) for word in phrase.words]
    typewritten = max(pitches) < 1.01 * min(pitches)
    space = min(gaps) if len(gaps) > 1 or typewritten else 0
    return cut_between(phrase, columns, max(HEAD_GAP, 1.3 * space))


def _one_head(phrase: Phrase, below: Entry, ruling: Ruling) -> bool:
    lower = below.phrases[0]
    if lower.y0 - phrase.y1 > STACK_GAP * phrase.size:
        return False
    if below.col_span > 1 and any(re.fullmatch(r"\([^()]*\)", p.text) for p in (phrase, lower)):
        return False
    return not ruling.parts(
        phrase.middle, phrase.y1 - 0.3 * phrase.size, lower.y0 + 0.3 * lower.size
    )
