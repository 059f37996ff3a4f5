"""The columns of a table without boxes, from how its entries line up."""

from dataclasses import dataclass, field
from itertools import pairwise

from ..layout.phrases import NOTE_MARK, Line, Phrase
from ..numerals import is_amount

ASTRIDE = 1.5  # ems
STAGGER = 3.0  # ems; columns this close that never share a row are one column, unevenly set


@dataclass(slots=True, eq=False)
class Column:
    x0: float
    x1: float
    lines: set[int] = field(default_factory=set)  # the lines that have an entry in it

    @property
    def middle(self) -> float:
        return (self.x0 + self.x1) / 2

    def absorb(self, other: "Column") -> None:
        self.x0, self.x1 = min(self.x0, other.x0), max(self.x1, other.x1)
        self.lines |= other.lines


def find_columns(body: list[Line], head: list[Line]) -> list[Column]:
    """Narrow entries found the columns. A wide one widens a column, or spans several."""
    entries = [
        (phrase, index)
        for index, line in enumerate(body)
        if len(line.phrases) > 1
        for phrase in line.phrases
    ]
    columns: list[Column] = []
    for phrase, index in sorted(entries, key=lambda entry: entry[0].x1 - entry[0].x0):
        new = Column(phrase.x0, phrase.x1, {index})
        met = under(phrase, columns)
        if not met:
            columns.append(new)
        elif all(a.lines.isdisjoint(b.lines) for at, a in enumerate(met) for b in met[at + 1 :]):
            if len(met) == 1 and (index in met[0].lines or _astride(phrase, met[0])):
                continue
            for other in met[1:]:
                columns.remove(other)
                met[0].absorb(other)
            met[0].absorb(new)
    columns.sort(key=lambda column: column.x0)
    _merge_staggered(columns, body, head)
    return columns


def _astride(phrase: Phrase, column: Column) -> bool:
    """Whether a figure only reaches into a column, as one centred under two columns does."""
    beyond = (
        min(phrase.x0 - column.x0, phrase.x1 - column.x1),
        min(column.x0 - phrase.x0, column.x1 - phrase.x1),
    )
    return phrase.figure and max(beyond) > ASTRIDE * phrase.size


def under(phrase: Phrase, columns: list[Column]) -> list[Column]:
    """The columns that a phrase overlaps."""
    return [column for column in columns if column.x0 < phrase.x1 and phrase.x0 < column.x1]


def nearest(phrase: Phrase, columns: list[Column]) -> int:
    """The column that a phrase overlaps most, or stands closest to."""
    shared = [min(column.x1, phrase.x1) - max(column.x0, phrase.x0) for column in columns]
    return shared.index(max(shared))


def cut_between(phrase: Phrase, columns: list[Column], least_gap: float) -> list[Phrase]:
    """Part a phrase at those of its gaps, of so many ems, that fall between two columns."""
    runs = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        parted = word.x0 - before.x1 >= least_gap * word.size and any(
            before.x1 < right.x0 + 1 and word.x0 > left.x1 - 1
            and runs[-1][0].x0 < left.x1 and phrase.x1 > right.x0
            for left, right in pairwise(columns)
        )  # fmt: skip
        if parted:
            runs.append([])
        runs[-1].append(word)
    return [Phrase(run) for run in runs] if len(runs) > 1 else [phrase]


def _merge_staggered(columns: list[Column], body: list[Line], head: list[Line]) -> None:
    size = body[0].size
    index = 0
    while index < len(columns) - 1:
        left, right = columns[index], columns[index + 1]
        headed_apart = any(
            {index, index + 1} <= {nearest(phrase, columns) for phrase in line.phrases}
            for line in head[-2:]
        )
        labels = index == 0 and not any(
            is_amount(body[line].phrases[0].text) or body[line].x0 < right.x0 - 1
            for line in right.lines
        )
        close = right.x0 - left.x1 < STAGGER * size and not headed_apart
        marks = (
            close
            and index
            and all(
                NOTE_MARK.fullmatch(phrase.text)
                for line in right.lines
                for phrase in body[line].phrases
                if under(phrase, [right])
            )
        )
        if (marks and head) or (left.lines.isdisjoint(right.lines) and (close or labels)):
            left.absorb(columns.pop(index + 1))
        else:
            index += 1
