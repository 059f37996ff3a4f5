"""The rows of a table without boxes: which lines are one row with a wrapped label."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ..layout.phrases import Line, Phrase
from ..numerals import SUPERSCRIPTS, is_amount
from .columns import Column, cut_between, nearest, under
from .grid import Entry
from .ruling import Ruling

BANDED = 0.8  # with rules or shading between this share of the rows, those part all the rows
CLOSER = 0.88  # lines of one cell are set closer than this share of the pitch of the rows
FARTHER = 1.25
WIDE_STEPS = 0.85  # the quantile of the steps between lines that is taken for a row's
SLACK = 3.0  # ems; a line that stops this far short of what would fit was ended on purpose

_UNFINISHED = re.compile(
    r"(?i)(\b(and|or|of|to|for|from|in|on|at|by|with|before|after|the|an?|per|than|as|under|net of"
    r"|including|excluding|attributable|used|provided)|[,;/&、，(（-])$"
)


@dataclass(slots=True)
class Placed:
    """A line with its phrases in their columns."""

    line: Line
    cells: dict[int, Entry]

    @property
    def label(self) -> Phrase | None:
        return self.cells[0].phrases[0] if 0 in self.cells else None

    @property
    def figures(self) -> bool:
        return any(col and entry.phrases[0].figure for col, entry in self.cells.items())


def body_entries(lines: list[Line], columns: list[Column], ruling: Ruling, top: int) -> list[Entry]:
    """The body's cells, with rows counted from `top`."""
    placed = [_place(line, columns) for line in lines]
    wraps = _Wraps(placed, columns, ruling)
    rows: list[list[Placed]] = []
    for index, line in enumerate(placed):
        if rows and wraps.joins(rows[-1], index):
            rows[-1].append(line)
        else:
            rows.append([line])
    entries = []
    for number, row in enumerate(rows, top):
        cells: dict[int, Entry] = {}
        for col, entry in (item for line in row for item in line.cells.items()):
            if cells.setdefault(col, entry) is not entry:
                cells[col].phrases += entry.phrases
            entry.row = number
        for col, entry in cells.items():
            entry.col_span = min([entry.col_span, *(other - col for other in cells if other > col)])
        entries += cells.values()
    return entries


def _place(line: Line, columns: list[Column]) -> Placed:
    cells: dict[int, Entry] = {}
    for whole in line.phrases:
        pieces = [whole]
        if len(met := under(whole, columns)) > 1:
            fills_row = len(line.phrases) > 1 and len(line.phrases) + len(met) - 1 == len(columns)
            if is_amount(whole.words[-1].text) or (
                fills_row and whole.x1 > met[-1].x1 - whole.size
            ):
                pieces = cut_between(whole, columns, 0.1)
        for phrase in pieces:
            met = under(phrase, columns)
            spanning = len(met) > 1 and not phrase.figure
            col = columns.index(met[0]) if spanning or len(met) == 1 else nearest(phrase, columns)
            if (
                not met
                and not phrase.figure
                and not cells
                and phrase.x1 < columns[1].x0 - 3 * phrase.size
            ):
                col = 0
            span = len(met) if spanning and col else 1
            cells.setdefault(col, Entry(0, col, [], col_span=span)).phrases.append(phrase)
    return Placed(line, cells)


class _Wraps:
    """Weighs the signs that a line carries on the row above it."""

    def __init__(self, placed: list[Placed], columns: list[Column], ruling: Ruling) -> None:
        self.placed, self.columns, self.ruling = placed, columns, ruling
        full = [(a, b) for a, b in pairwise(placed) if a.figures and b.figures]
        rows = list(pairwise(line for line in placed if line.figures))
        full = full or [(a, b) for a, b in pairwise(placed) if b.label and len(b.cells) > 1]
        self.pitch = median(b.line.y0 - a.line.y0 for a, b in full) if full else 0.0
        rows = full if len(full) > 2 else rows
        self.banded = len(rows) > 1 and sum(self._parted(*pair) for pair in rows) >= BANDED * len(
            rows
        )
        if sum(line.figures for line in placed) < len(placed) / 2 and len(placed) > 2:
            # In a table of words most lines are wrapped ones, so the widest steps are the rows'.
            steps = sorted(b.line.y0 - a.line.y0 for a, b in pairwise(placed))
            self.pitch = max(self.pitch, steps[int(len(steps) * WIDE_STEPS)])
            self.banded |= sum(self._parted(a, b) for a, b in pairwise(placed)) > max(
                1, len(placed) / 6
            )
        self.measure = max(
            (line.label.x1 for line in placed if line.label and len(line.cells) > 1), default=0.0
        )

    def joins(self, row: list[Placed], index: int) -> bool:
        line, above = self.placed[index], row[-1]
        taken = {col for part in row for col in part.cells}
        has_figures = any(part.figures for part in row)
        if line.figures and has_figures:
            return taken.isdisjoint(line.cells) and line.line.y0 < above.line.y1
        if line.line.y0 < above.line.y1 - 0.1 * line.line.size and taken.isdisjoint(line.cells):
            return True
        if line.label is None:
            return self._carries_cells(row, index, has_figures)
        label = next((part.label for part in reversed(row) if part.label), None)
        if label is None:
            return not has_figures and not self._parted(above, line) and self._close(above, line)
        if (
            above.figures and len(row) > 1 and line.line.y0 < above.line.y1 - 0.1 * line.line.size
        ) or (
            above.label is None and line.line.y0 < above.line.y1
        ):  # figures centred on their label
            return len(line.cells) == 1
        score = self._score(label, above, index, upward=len(taken) > 1)
        if len(line.cells) > 1 and len(taken) > 1:
            others = [entry.phrases[0].text for col, entry in line.cells.items() if col]
            score += 2 * all(text[0].islower() for text in others)
            return score > 2.5 or (
                self.banded and not self._parted(above, line) and not line.figures
            )
        return score > (1.5 if len(taken) > 1 else 0)

    def _carries_cells(self, row: list[Placed], index: int, has_figures: bool) -> bool:
        """For a line with no label."""
        line, above = self.placed[index], row[-1]
        if self._parted(above, line) or line.line.y0 - above.line.y1 > line.line.size:
            return False
        if line.figures:
            return not above.line.text.endswith(":") or len(above.cells) > 1
        following = self.placed[index + 1 : index + 2]
        if following and following[0].line.y0 - line.line.y0 < 0.8 * (line.line.y0 - above.line.y0):
            return False
        over = [part.cells[col] for part in row for col in line.cells if col in part.cells]
        spanning = any(entry.col_span > 1 for entry in line.cells.values())
        return bool(over) and not spanning and not any(is_amount(entry.text) for entry in over)

    def _score(self, upper: Phrase, above: Placed, index: int, *, upward: bool) -> float:
        """`upward` says that the row above has its other cells already."""
        line = self.placed[index]
        lower = line.label
        assert lower is not None
        size, text = lower.size, upper.text.rstrip(f"{SUPERSCRIPTS} ")
        step = line.line.y0 - above.line.y0
        room = self.measure - upper.x1 - (lower.words[0].x1 - lower.words[0].x0)
        if not lower.text.isascii() and len(lower.words) == 1:
            room = self.measure - upper.x1 - size
        following = next(iter(self.placed[index + 1 : index + 2]), None)
        after = following.label if following else None
        indented = lower.x0 - upper.x0 > 0.3 * size
        parted = self._parted(above, line)
        underlined = self.ruling.parts(lower.x0 + size, lower.y1 - 2, lower.y1 + size)
        unclosed = text.count("(") + text.count("（") > text.count(")") + text.count("）")
        signs = (
            (-8.0, text.endswith((":", "："))),
            (
                3.5,
                lower.text[0].islower() and not (upper.text[0].islower() and len(above.cells) > 1),
            ),
            (4.0, unclosed or (bool(_UNFINISHED.search(text)) and len(text) > 3)),
            (1.0, lower.text[0] in "($"),
            (1.0, room < size / 2),
            (-2.0, room > SLACK * size),
            (2.0, upward and lower.text[0] == "(" and lower.text[-1] == ")"),
            (-2.5, parted),
            (2.5, self.banded and not parted),
            (2.5, self.banded and not parted and upward and underlined),
            (-3.0, upper.bold != lower.bold or abs(upper.size - size) > 0.1 * size),
            (2.0, step < CLOSER * self.pitch),
            (
                -5.0,
                upward
                and not self.banded
                and following is not None
                and following.line.y0 - line.line.y0 < 0.85 * step
                and following.figures,
            ),
            (-3.0, step > max(FARTHER * self.pitch, 1.6 * size)),
            (-2.0, upper.x0 - lower.x0 > 0.3 * size and text.isascii()),
            (-1.5, indented and after is not None and abs(after.x0 - lower.x0) < 0.2 * size),
            (-4.0, lower.figure and not unclosed and not _UNFINISHED.search(text)),
        )
        return sum(weight for weight, present in signs if present)

    def _close(self, above: Placed, line: Placed) -> bool:
        return line.line.y0 - above.line.y0 < CLOSER * self.pitch

    def _parted(self, above: Placed, line: Placed) -> bool:
        top, bottom = (p.line.y0 + 0.55 * p.line.size for p in (above, line))
        x = self.columns[0].x1 - 1 if line.label else line.line.phrases[0].middle
        return self.ruling.parts(x, top, bottom, shading=True)
