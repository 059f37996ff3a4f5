"""Where tables without boxes begin and end: a zone's lines to heads and bodies."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..geometry import shared_width
from ..layout.phrases import Line, Phrase
from ..numerals import is_amount
from ..vocabulary import says
from .head_lines import HEAD_GAP, head_start
from .lines import (
    ALIGNED,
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

WIDEST_ROW_GAP = 6.0  # ems
LAST_ROW_LINES = 3


@dataclass(slots=True)
class Region:
    """Indexes into the zone's lines: the head is start:body, and the body is body:stop."""

    start: int
    body: int
    stop: int


def figure_regions(lines: list[Line], ruling: Ruling) -> list[Region]:
    """Runs of rows with figures, each with the head above it."""
    regions: list[Region] = []
    floor = index = 0
    while index < len(lines):
        if not has_figures(lines[index]):
            index += 1
            continue
        stop = _to_last_rule(lines, _body_end(lines, index), ruling)
        rows = [line for line in lines[index:stop] if has_figures(line)]
        start, body = head_start(lines, floor, index, rows, ruling)
        if start == body and regions and _resumes(lines, regions[-1], index):
            regions[-1].stop = floor = stop
        else:
            regions.append(Region(start, body, stop))
            floor = stop if len(rows) > 1 or start < body else floor
        index = stop
    return regions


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
            line, gap = lines[at], leading(lines[at - 1], lines[at])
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


def _resumes(lines: list[Line], region: Region, index: int) -> bool:
    """Whether rows with no head of their own go on with the table above, after a heading."""
    widest = max(lines[region.body : region.stop], key=lambda line: len(line.phrases)).phrases
    between = lines[region.stop : index]
    if region.start == region.body or len(between) > 3:
        return False
    if any(line.x1 > widest[1].x1 or CAPTION.match(line.text) for line in between):
        return False
    if any(leading(*pair) > ROW_GAP for pair in pairwise(lines[region.stop - 1 : index + 1])):
        return False
    return all(
        sum(shared_width(value, cell) > 0 for cell in widest[1:]) == 1
        for value in _values(lines[index])
    )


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
        line, gap = lines[index], leading(lines[index - 1], lines[index])
        if gap > WIDEST_ROW_GAP or index - stop > LABEL_LINES or CAPTION.match(line.text):
            break
        lone_figure = (
            gap < HEAD_GAP and index - stop < 2 and line.phrases[0].figure and is_amount(line.text)
        )
        if has_figures(line) or (lone_figure and any(_aligned(line.phrases[0], s) for s in seen)):
            values = _values(line)
            matched = sum(any(shared_width(value, other) > 0 for other in seen) for value in values)
            apart = gap > ROW_GAP or (
                index > stop and leading(lines[stop - 1], lines[stop]) > ROW_GAP
            )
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
        if leading(above, line) > TIGHT or ruling.parts(x, above.y0 + 2, line.y0 + 2, shading=True):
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
    # Where thousands go without a separator, 1914 may well be an amount.
    plain = any(len(s.text) > 3 and s.text.isdecimal() and is_amount(s.text) for s in seen)
    words = sum(
        not (is_amount(p.text) or plain) if p.figure else not p.text[0].isdigit() for p in over
    )
    return 2 * words > len(over)


def _ends_table(line: Line, seen: list[Phrase], widest: list[Phrase]) -> bool:
    """Whether a line without figures is running text, or the head of another table."""
    first = line.phrases[1] if not has_columns(line) and len(line.phrases) > 1 else line.phrases[0]
    figures = [phrase for phrase in widest[1:] if phrase.figure] or widest[1:]
    if line.size > TITLE_SIZE * widest[0].size or (
        len(line.phrases) == 1 and says(line.text, "see_notes") and "(" not in line.text
    ):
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
