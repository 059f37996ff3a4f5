"""Where tables without boxes begin and end: a zone's lines to heads and bodies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..geometry import shared_width
from ..layout.phrases import LIST_MARKER, Line, Phrase
from ..numerals import is_amount
from ..vocabulary import says
from .ruling import Ruling

ROW_GAP = 3.2  # ems of white that end a table, unless the next row matches it exactly
WIDEST_ROW_GAP = 6.0
HEAD_GAP = 2.2  # ems of white between the lines of a head
TIGHT = 0.7  # ems of white between the lines of one paragraph
LABEL_LINES = 7  # most lines in a row that can pass without a figure
LAST_ROW_LINES = 3
HEAD_LINES = 10
HEAD_WORDS = 14  # most words in a head over all the columns
ALIGNED = 0.6  # ems
TITLE_SIZE = 1.25  # a line this much larger than the table's text is no part of it

CAPTION = re.compile(
    r"(?i:table|tab\.|figure|fig\.|exhibit|chart|diagram|表|图)[\s:]*[A-Z]{0,2}[-–.]?\d[-–.\d]*+(?! [a-z])|TABLE[.:]"
)


@dataclass(slots=True)
class Region:
    """Indexes into the zone's lines: the head is start:body, and the body is body:stop."""

    start: int
    body: int
    stop: int


def has_figures(line: Line) -> bool:
    """Whether the line is a row with a figure in it, beyond its label."""
    phrases = line.phrases
    return any(phrase.figure and is_amount(phrase.text) for phrase in phrases[1:])


def has_columns(line: Line) -> bool:
    first, *rest = line.phrases
    return len(rest) > 1 or (len(rest) == 1 and not LIST_MARKER.fullmatch(first.text))


def figure_regions(lines: list[Line], ruling: Ruling) -> Iterator[Region]:
    """Runs of rows with figures, each with the head above it."""
    floor = index = 0
    while index < len(lines):
        if not has_figures(lines[index]):
            index += 1
            continue
        stop = _to_last_rule(lines, _body_end(lines, index), ruling)
        rows = [line for line in lines[index:stop] if has_figures(line)]
        start, body = _head_start(lines, floor, index, rows, ruling)
        yield Region(start, body, stop)
        index = stop
        if len(rows) > 1 or start < body:
            floor = stop


def text_regions(lines: list[Line]) -> Iterator[Region]:
    """Runs of lines that keep the same gaps clear, whatever stands between those."""
    index = 0
    while index < len(lines):
        if not has_columns(lines[index]):
            index += 1
            continue
        cells = list(lines[index].phrases)
        stop = index + 1
        for at in range(index + 1, len(lines)):
            line, gap = lines[at], _gap(lines[at - 1], lines[at])
            if gap > ROW_GAP or any(_straddles(phrase, cells) for phrase in line.phrases):
                break
            if len(line.phrases) > 1:
                cells = max(cells, line.phrases, key=len)
                stop = at + 1
            elif stop == at and gap < TIGHT and not CAPTION.match(line.text):
                stop = at + 1
            elif at - stop >= 2:
                break
        yield Region(index, index, stop)
        index = stop


def _gap(upper: Line, lower: Line) -> float:
    return (lower.y0 - upper.y1) / min(upper.size, lower.size)


def _straddles(phrase: Phrase, cells: list[Phrase]) -> bool:
    return sum(shared_width(phrase, cell) > 0 for cell in cells) > 1


def _values(line: Line) -> list[Phrase]:
    """A row's entries, less its label."""
    return line.phrases if is_amount(line.phrases[0].text) else line.phrases[1:]


def _aligned(a: Phrase, b: Phrase) -> bool:
    reach = ALIGNED * a.size
    return abs(a.x1 - b.x1) < reach or abs(a.x0 - b.x0) < reach or abs(a.middle - b.middle) < reach


def _body_end(lines: list[Line], first: int) -> int:
    seen = list(lines[first].phrases[1:])  # recent entries of the columns beyond the labels
    widest = lines[first].phrases
    stop = first + 1
    for index in range(first + 1, len(lines)):
        line, gap = lines[index], _gap(lines[index - 1], lines[index])
        if gap > WIDEST_ROW_GAP or index - stop > LABEL_LINES or CAPTION.match(line.text):
            break
        lone_figure = gap < HEAD_GAP and line.phrases[0].figure and is_amount(line.text)
        if has_figures(line) or (lone_figure and any(_aligned(line.phrases[0], s) for s in seen)):
            values = _values(line)
            matched = sum(any(_aligned(value, other) for other in seen) for value in values)
            apart = gap > ROW_GAP or (index > stop and _gap(lines[stop - 1], lines[stop]) > ROW_GAP)
            if (apart and matched < len(values)) or (not matched and (index > stop or gap > 1.5)):
                break
            if (gap > TIGHT or index > stop) and _heads_figures(line, seen):
                break
            seen = (seen + line.phrases[1:])[-60:]
            widest = max(widest, line.phrases, key=len)
            stop = index + 1
        elif gap > ROW_GAP * 1.5 or _ends_table(line, seen, widest):
            break
        elif index == stop and gap < TIGHT and _hangs_on(line, lines[index - 1], widest):
            stop = index + 1
    return stop


def _to_last_rule(lines: list[Line], stop: int, ruling: Ruling) -> int:
    """Where a rule closes the table, the lines just above it finish the last row."""
    last = lines[stop - 1]
    x = last.x0 + last.size / 2
    for index in range(stop, min(stop + LAST_ROW_LINES, len(lines))):
        above, line = lines[index - 1], lines[index]
        if _gap(above, line) > TIGHT or ruling.parts(x, above.y0 + 2, line.y0 + 2, shading=True):
            break
        if abs(line.size - last.size) > 0.3 or _straddles(line.phrases[0], last.phrases):
            break
        closing = ruling.between(line.y1 - 2, line.y1 + line.size, shading=True)
        if any(rule.x0 <= x and rule.x1 >= last.x1 - line.size for rule in closing):
            return index + 1
    return stop


def _heads_figures(line: Line, seen: list[Phrase]) -> bool:
    """Whether most of what the line sets over columns of figures is words or years."""
    over = [
        phrase
        for phrase in line.phrases
        if (under := [is_amount(s.text) for s in seen if shared_width(phrase, s) > 0])
        and 3 * sum(under) > 2 * len(under)
    ]
    words = sum(not is_amount(p.text) and (p.figure or not p.text[0].isdigit()) for p in over)
    return 2 * words > len(over)


def _ends_table(line: Line, seen: list[Phrase], widest: list[Phrase]) -> bool:
    """Whether a line without figures is running text, or the head of another table."""
    first = line.phrases[1] if not has_columns(line) and len(line.phrases) > 1 else line.phrases[0]
    figures = [phrase for phrase in widest[1:] if phrase.figure] or widest[1:]
    if line.size > TITLE_SIZE * widest[0].size:
        return True
    if has_columns(line):
        return _heads_figures(line, seen)
    if first.x0 > widest[0].x1:  # a heading in the middle of the table, or a wrapped cell
        return False
    if first.x1 < figures[0].x0 + first.size:
        sentence = first.text.endswith(".") and first.text[0].isupper()
        return first.prose and (sentence or says(first.text, "lead_in"))
    return (
        first.x1 > figures[len(figures) // 2].x0
        or first.text.endswith(".")
        or says(first.text, "lead_in")
    )


def _hangs_on(line: Line, above: Line, widest: list[Phrase]) -> bool:
    """Whether a line under the last row of figures is still a part of the table."""
    if has_columns(line):
        return not any(_straddles(phrase, widest) for phrase in line.phrases)
    first = line.phrases[0]
    wraps = first.text[0].islower() or (first.x0 > widest[0].x1 and not first.figure)
    return wraps and len(line.phrases) == 1 and abs(line.size - above.size) < 0.3


def _head_start(
    lines: list[Line], floor: int, first: int, rows: list[Line], ruling: Ruling
) -> tuple[int, int]:
    """The first line of the head, and of the body, which may open with headings of its own."""
    left, right = min(row.x0 for row in rows), max(row.x1 for row in rows)
    values = min(
        row.phrases[1].x0
        for row in rows
        if len(row.phrases) == max(len(r.phrases) for r in rows[:20]) or row is rows[0]
    )
    first_end = min(phrase.x1 for row in rows for phrase in row.phrases[1:] if phrase.x1 > values)
    size = rows[0].size

    def in_stub(line: Line) -> bool:
        return not has_columns(line) and line.x1 < first_end and line.x0 < values - 4 * size

    def heads(line: Line) -> bool:
        phrase = line.phrases[0]
        if line.size > TITLE_SIZE * size * (1.3 if has_columns(line) else 1):
            return False
        sentence = len(line.phrases) == 1 and len(phrase.words) > HEAD_WORDS
        if (
            CAPTION.match(line.text)
            or line.x0 > right + 2 * size
            or sentence
            or line.text.startswith("单位")
        ):
            return False
        if has_columns(line):
            crosses = phrase.x0 < left + 2 * size and phrase.x1 > first_end + size
            return line.x1 > values - size and not crosses
        under = ruling.between(line.y1 - 0.3 * size, line.y1 + 0.8 * size)
        if any(left + 3 * size < r.x0 < phrase.middle < r.x1 and r.x1 > values for r in under):
            return len(line.phrases) == 1
        centred = abs(phrase.middle - (left + right) / 2) < 1.5 * size
        inside = phrase.x0 > max(left + 3 * size, min(values - 6 * size, (left + values) / 2))
        return inside and phrase.x1 > values - size and not centred and len(line.phrases) == 1

    while first > floor and _wraps_from(lines[first - 1], lines[first], ruling):
        first -= 1
    body = first
    while (
        body > floor
        and first - body < LABEL_LINES
        and in_stub(lines[body - 1])
        and _gap(lines[body - 1], lines[body]) < ROW_GAP
    ):
        body -= 1
    start = body
    for index in range(body - 1, max(floor, body - HEAD_LINES) - 1, -1):
        line = lines[index]
        if _gap(line, lines[index + 1]) > (ROW_GAP if start == body else HEAD_GAP):
            break
        if heads(line):
            above_top_rule = (
                start < body
                and len(line.phrases) == 1
                and _boxed_off(line, lines[index + 1], left, ruling)
            )
            if above_top_rule and line.x0 < values - 2 * size:
                break
            start = index
        elif not in_stub(line) or start == body or start - index > 1:
            break
    if start < body:
        while (
            start > floor and in_stub(lines[start - 1]) and _gap(lines[start - 1], lines[start]) < 0
        ):
            start -= 1
        return start, body
    # With no head, only the lines that plainly lead into the first row are the table's.
    body = first
    while body > floor and first - body < 2 and in_stub(lines[body - 1]):
        line = lines[body - 1]
        if _gap(line, lines[body]) > TIGHT or line.text.endswith(".") or CAPTION.match(line.text):
            break
        if body - 1 > floor and lines[body - 2].phrases[0].prose and line.text[0].islower():
            break
        body -= 1
    return body, body


def _wraps_from(upper: Line, lower: Line, ruling: Ruling) -> bool:
    """Whether the first row's cells of words begin on the line above its figures."""
    if (
        not has_columns(upper)
        or len(upper.phrases) >= len(lower.phrases)
        or _gap(upper, lower) > TIGHT
    ):
        return False
    under = [p for p in lower.phrases if any(shared_width(p, other) > 0 for other in upper.phrases)]
    wrapped = any(p.text[0].islower() for p in under) and not any(p.figure for p in under)
    labelled = upper.x0 < lower.x0 + lower.size
    return wrapped and labelled and not _boxed_off(upper, lower, lower.x0, ruling)


def _boxed_off(upper: Line, lower: Line, left: float, ruling: Ruling) -> bool:
    """Whether a rule from the table's left edge runs between two lines."""
    return ruling.parts(left + upper.size, upper.y1 - 1, lower.y0 + 1)
