"""Tables that only alignment holds together: regions of lines to grids."""

import re
from itertools import pairwise

from ..geometry import hull
from ..layout.phrases import Line
from ..numerals import is_amount
from .columns import find_columns
from .entries import split_entries
from .grid import Grid
from .heads import add_empty_columns, head_entries
from .lines import CAPTION, has_columns, has_figures
from .regions import Region, figure_regions, text_regions
from .rows import body_entries
from .ruling import Ruling
from .verdicts import Judge

CAPTION_LINES = 5  # a caption is no longer, so its table starts or ends within so many lines
TABLE_CAPTION = re.compile(r"(?i)(table|表)\s*[A-Z]?[-.]?\d")


def find_unboxed(
    lines: list[Line], judge: Judge, *, after_table: bool = False, before_table: bool = False
) -> list[Line | Grid]:
    """A run of lines, with those that make a table replaced by its grid.

    `after_table` and `before_table` say whether a ruled table stands at either end of the run.
    """
    rows = [
        Line(entries) if (entries := split_entries(line)) is not line.phrases else line
        for line in lines
    ]
    ruling = judge.ruling
    found: list[tuple[Region, Grid]] = []
    for region in figure_regions(rows, ruling):
        grid = _grid(rows, region, ruling)
        if grid and judge.accepts(grid):
            while found and found[-1][0].stop > region.start:
                found.pop()
            found.append((region, grid))
    edges = [0, *(at for region, _ in found for at in (region.start, region.stop)), len(rows)]
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        for part in text_regions(rows[start:stop]):
            region = Region(start + part.start, start + part.body, start + part.stop)
            grid = _grid(rows, region, ruling)
            if grid and judge.accepts(grid):
                found.append((region, grid))

    ends = [at for region, _ in found for at in (region.start, region.stop)]
    ends += [0] * after_table + [len(rows)] * before_table
    if judge.locate and any(_promises_table(rows, at, ends) for at in range(len(rows))):
        for box in judge.locate():
            inside = [
                at for at, row in enumerate(rows) if box.holds(row) and not CAPTION.match(row.text)
            ]
            if inside and all(r.stop <= inside[0] or r.start > inside[-1] for r, _ in found):
                region = Region(inside[0], inside[0], inside[-1] + 1)
                if grid := _grid(rows, region, ruling):
                    found.append((region, grid))

    items: list[Line | Grid] = list(lines)
    for region, grid in sorted(found, key=lambda pair: -pair[0].start):
        items[region.start : region.stop] = [grid]
    return items


def _promises_table(lines: list[Line], at: int, ends: list[int]) -> bool:
    """Whether a line captions a table that was not found, with columns of text near it."""
    if not TABLE_CAPTION.match(lines[at].phrases[0].text) or any(
        abs(end - at) <= CAPTION_LINES for end in ends
    ):
        return False
    return sum(map(has_columns, lines[max(0, at - 2 * CAPTION_LINES) : at + 2 * CAPTION_LINES])) > 1


def _grid(lines: list[Line], region: Region, ruling: Ruling) -> Grid | None:
    if region.stop - region.start < 2:
        return None
    start = _body_start(lines, region, ruling)
    head, body = lines[region.start : start], lines[start : region.stop]
    columns = find_columns(body, head)
    if len(columns) < 2:
        return None
    add_empty_columns(columns, head)
    entries = head_entries(head, columns, ruling)
    top = max((entry.row + 1 for entry in entries), default=0)
    entries += body_entries(body, columns, ruling, top)
    box = hull(phrase for line in head + body for phrase in line.phrases)
    return Grid(entries, [(column.x0, column.x1) for column in columns], box)


def _body_start(lines: list[Line], region: Region, ruling: Ruling) -> int:
    """Where the rule under the head says that the body starts, if it differs from the figures.

    A head may hold small numbers, and a body may open with rows of words.
    """
    last = lines[region.stop - 1]

    def ruled_off(index: int) -> bool:
        above, below = lines[index - 1], lines[index]
        rules = ruling.between(above.y1 - 1, below.y0 + 2)
        return sum(rule.width for rule in rules) > 0.7 * (last.x1 - last.x0)

    ruled = [at for at in range(region.start + 1, region.stop) if ruled_off(at)]
    first = lines[region.body]
    if region.body + 1 in ruled and region.body + 2 not in ruled and has_figures(first):
        values = [phrase.text for phrase in first.phrases[1:]]
        numbers = [int(text) for text in values if text.isdecimal()]
        counting = len(numbers) > 2 and all(b == a + 1 for a, b in pairwise(numbers))
        # The last line of "Level 1", "Level 2": digits that hang under the words above them.
        hanging = region.start < region.body not in ruled and all(
            len(v) == 1 for v in values if is_amount(v)
        )
        if counting or hanging or 2 * sum(map(is_amount, values)) < len(values):
            return region.body + 1
    if region.start == region.body and not any(map(has_figures, lines[region.start : region.stop])):
        return ruled[0] if ruled and ruled[0] - region.start <= 3 else region.body
    labelled = [
        at
        for at in ruled
        if at < region.body and abs(lines[at].x0 - first.x0) < first.size and has_columns(lines[at])
    ]
    if len(labelled) > 1:  # rules across the whole table, with labelled rows between them
        return labelled[0]
    for at in reversed([at for at in ruled if at < region.body]):
        rows = lines[at : region.body]
        if (
            region.body not in ruled
            and all(
                has_columns(line)
                and abs(line.x0 - first.x0) < line.size
                and len(line.phrases) >= len(first.phrases)
                and not line.phrases[-1].figure
                for line in rows
            )
            and len(rows) > 1
        ):
            return at
    return region.body
