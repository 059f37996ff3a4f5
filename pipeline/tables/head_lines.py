"""How far above its first row of figures a table without boxes begins."""

from ..geometry import shared_width
from ..layout.phrases import Line
from ..vocabulary import says
from .lines import (
    CAPTION,
    LABEL_LINES,
    ROW_GAP,
    TIGHT,
    TITLE_SIZE,
    has_columns,
    has_figures,
    leading,
)
from .ruling import Ruling

HEAD_GAP = 2.2  # ems of white between the lines of a head
HEAD_LINES = 10
HEAD_WORDS = 14  # most words in a head over all the columns
WIDE_LINES = 3
LEAD_LINES = 2  # most lines of labels that open a table with no head


def head_start(
    lines: list[Line], floor: int, first: int, rows: list[Line], ruling: Ruling
) -> tuple[int, int]:
    """The first line of the head, and of the body, which may open with headings of its own.

    `rows` are its rows of figures, the first at index `first`. Lines before `floor` are taken.
    """
    shape = _Shape(rows, ruling)
    while first > floor and _wraps_from(lines[first - 1], lines[first], ruling):
        first -= 1
    body = first
    while (
        body > max(floor, first - LABEL_LINES)
        and shape.in_stub(lines[body - 1])
        and leading(lines[body - 1], lines[body]) < ROW_GAP
    ):
        body -= 1
    body, under = _past_wide_lines(lines, floor, body, shape)
    start = body
    for index in range(body - 1, max(floor, body - HEAD_LINES) - 1, -1):
        line, below = lines[index], lines[index + 1]
        if leading(line, below) > (ROW_GAP if start == body else HEAD_GAP):
            break
        if index >= under:
            start = index
        elif shape.heads(line):
            if start < body and shape.is_title(line, below):
                break
            start = index
        elif not shape.in_stub(line) or start == body or start - index > 1:
            break
    if start == body:
        body = _lead_start(lines, floor, first, shape)
        return body, body
    while (
        start > floor
        and shape.in_stub(lines[start - 1])
        and leading(lines[start - 1], lines[start]) < 0
    ):
        start -= 1
    return start, body


def _past_wide_lines(lines: list[Line], floor: int, body: int, shape: "_Shape") -> tuple[int, int]:
    """A long heading or a centred note may stand between the head and the first row.

    Gives the body's first line, and the first line under the head's columns.
    """
    under = body
    while under > max(floor, body - WIDE_LINES) and not shape.heads(line := lines[under - 1]):
        sentence = line.text.endswith(".") or says(line.text, "lead_in") or CAPTION.match(line.text)
        if has_columns(line) or sentence or leading(line, lines[under]) > HEAD_GAP:
            break
        under -= 1
    above = lines[under - 1] if under > floor else None
    if not (above and len(above.phrases) > 1 and shape.heads(above) and not has_figures(above)):
        return body, body
    while body > under and lines[body - 1].x0 < shape.left + 2 * shape.size:
        body -= 1
    return body, under


class _Shape:
    """Where a table's labels and figures stand, from left to right."""

    def __init__(self, rows: list[Line], ruling: Ruling) -> None:
        self.ruling, self.size = ruling, rows[0].size
        self.left, self.right = min(row.x0 for row in rows), max(row.x1 for row in rows)
        fullest = max(len(row.phrases) for row in rows)
        full = [rows[0], *(row for row in rows if len(row.phrases) == fullest)]
        self.values = min(row.phrases[1].x0 for row in full)  # where the first figures begin
        self.first_end = min(p.x1 for row in rows for p in row.phrases[1:] if p.x1 > self.values)

    def in_stub(self, line: Line) -> bool:
        """Whether the line keeps to the column of labels."""
        narrow = line.x1 < self.first_end and line.x0 < self.values - 4 * self.size
        return narrow and not has_columns(line)

    def heads(self, line: Line) -> bool:
        """Whether the line sets something over the figures, and is no title or sentence."""
        phrase, size, left = line.phrases[0], self.size, self.left
        if (
            CAPTION.match(line.text)
            or line.x0 > self.right + 2 * size
            or line.text.startswith("单位")
        ):
            return False
        if has_columns(line):
            crosses = phrase.x0 < left + 2 * size and phrase.x1 > self.first_end + size
            crosses = crosses and not (phrase.text[0] == "(" and says(phrase.text, "unit_note"))
            return line.x1 > self.values - size and not crosses and line.size < TITLE_SIZE**2 * size
        if len(line.phrases) > 1 or len(phrase.words) > HEAD_WORDS or line.size > TITLE_SIZE * size:
            return False
        under = self.ruling.between(line.y1 - 0.3 * size, line.y1 + 0.8 * size)
        if any(left + 3 * size < r.x0 < phrase.middle < r.x1 and r.x1 > self.values for r in under):
            return True
        centred = abs(phrase.middle - (left + self.right) / 2) < 1.5 * size
        edge = max(left + 3 * size, min(self.values - 6 * size, (left + self.values) / 2))
        return phrase.x0 > edge and phrase.x1 > self.values - size and not centred

    def is_title(self, line: Line, below: Line) -> bool:
        """Whether the line stands above the table's top rule, and not over the figures alone."""
        wide = len(line.phrases) == 1 and line.x0 < self.values - 2 * self.size
        return wide and _boxed_off(line, below, self.left, self.ruling)


def _lead_start(lines: list[Line], floor: int, first: int, shape: _Shape) -> int:
    """With no head, only the lines that plainly lead into the first row are the table's."""
    body = first
    while body > max(floor, first - LEAD_LINES) and shape.in_stub(line := lines[body - 1]):
        if (
            leading(line, lines[body]) > TIGHT
            or line.text.endswith(".")
            or CAPTION.match(line.text)
        ):
            break
        if says(line.text, "lead_in"):
            break
        if body - 1 > floor and lines[body - 2].phrases[0].prose and line.text[0].islower():
            break
        body -= 1
    return body


def _wraps_from(upper: Line, lower: Line, ruling: Ruling) -> bool:
    """Whether the first row's cells of words begin on the line above its figures."""
    if (
        not has_columns(upper)
        or len(upper.phrases) >= len(lower.phrases)
        or leading(upper, lower) > TIGHT
    ):
        return False
    under = [p for p in lower.phrases if any(shared_width(p, other) > 0 for other in upper.phrases)]
    wrapped = any(p.text[0].islower() for p in under) and not any(p.figure for p in under)
    labelled = upper.x0 < lower.x0 + lower.size
    return wrapped and labelled and not _boxed_off(upper, lower, lower.x0, ruling)


def _boxed_off(upper: Line, lower: Line, left: float, ruling: Ruling) -> bool:
    """Whether a rule from the table's left edge runs between two lines."""
    return ruling.parts(left + upper.size, upper.y1 - 1, lower.y0 + 1)
