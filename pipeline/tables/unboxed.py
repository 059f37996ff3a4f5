"""Tables that only alignment holds together: regions of lines to grids."""

from collections import Counter
from itertools import pairwise

from ..geometry import Box, hull
from ..layout.phrases import LIST_MARKER, Line
from ..numerals import is_amount
from ..vocabulary import says
from .columns import find_columns
from .entries import split_entries
from .grid import Entry, Grid
from .heads import add_empty_columns, head_entries
from .regions import Region, figure_regions, has_columns, has_figures, text_regions
from .rows import body_entries
from .ruling import Ruling

FILLED = 0.3  # share of a table's slots that hold something; a chart's labels fill fewer
CONTENTS_ROWS = 3


def find_unboxed(lines: list[Line], ruling: Ruling, artwork: list[Box]) -> list[Line | Grid]:
    """A zone's lines, with those that make a table replaced by its grid."""
    if all(len(line.phrases) == 1 and not line.text[-1].isdigit() for line in lines):
        return list(lines)
    rows = [Line(split_entries(line)) for line in lines]
    found: list[tuple[Region, Grid]] = []
    for region in figure_regions(rows, ruling):
        grid = _grid(rows, region, ruling)
        if grid and _is_table(grid, ruling, artwork):
            while found and found[-1][0].stop > region.start:
                found.pop()
            found.append((region, grid))
    edges = [0, *(at for region, _ in found for at in (region.start, region.stop)), len(rows)]
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        for part in text_regions(rows[start:stop]):
            region = Region(start + part.start, start + part.body, start + part.stop)
            grid = _grid(rows, region, ruling)
            if grid and _is_text_table(grid, ruling) and _is_table(grid, ruling, artwork):
                found.append((region, grid))
    items: list[Line | Grid] = list(lines)
    for region, grid in sorted(found, key=lambda pair: -pair[0].start):
        items[region.start : region.stop] = [grid]
    return items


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
        if counting or 2 * sum(map(is_amount, values)) < len(values):
            return region.body + 1
    if region.start == region.body and not any(map(has_figures, lines[region.start : region.stop])):
        return ruled[0] if ruled and ruled[0] - region.start <= 3 else region.body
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


def _is_table(grid: Grid, ruling: Ruling, artwork: list[Box]) -> bool:
    body = [entry for entry in grid.entries if not entry.head]
    headed = len(body) < len(grid.entries)
    filled = Counter(entry.row for entry in body)
    full = [row for row, count in filled.items() if count > 1]
    if len(full) + headed < 2 or sum(filled[row] for row in full) < FILLED * len(full) * len(
        grid.columns
    ):
        return False
    if len(full) == 1 and sum(entry.head for entry in grid.entries) < filled[full[0]] - 1:
        return False
    if (
        sum(grid.box.holds(art) and art.height > body[0].phrases[0].size * 1.5 for art in artwork)
        > 0
    ):
        return False
    labels = [entry.text for entry in body if entry.col == 0]
    if len(grid.columns) == 2 and all(LIST_MARKER.fullmatch(label) for label in labels):
        return False
    heads = [entry.text for entry in grid.entries if entry.head and entry.col]
    if heads and not any(says(head, "reference_column") for head in heads):
        return True
    worded = sum(not is_amount(label) for label in labels)
    if not heads and 2 * worded < len(full) and len(body) < 0.9 * len(filled) * len(grid.columns):
        return False  # the labels of a chart's axis and marks
    return not _is_contents(body, len(grid.columns))


def _is_text_table(grid: Grid, ruling: Ruling) -> bool:
    """Without figures, it takes three columns or a rule to tell a table from spaced-out text."""
    filled = Counter(entry.row for entry in grid.entries)
    full = sum(count >= min(3, len(grid.columns)) for count in filled.values())
    size = grid.entries[0].phrases[0].size
    rules = ruling.between(grid.box.y0 - size, grid.box.y1 + size, shading=True)
    ruled = len({rule.y0 for rule in rules if rule.width > 0.8 * grid.box.width}) > 1
    return full >= 3 and 2 * full > len(filled) and (ruled or len(grid.columns) > 2)


def _is_contents(body: list[Entry], width: int) -> bool:
    """A table of contents has words, and then page numbers that never go down."""
    last = [entry.text for entry in body if entry.col == width - 1]
    pages = [int(text) for text in last if text.isdecimal() and len(text) < 4]
    if width > 3 or len(pages) < max(CONTENTS_ROWS, 0.7 * len(last)):
        return False
    if any(entry.col == 1 < width - 1 and is_amount(entry.text) for entry in body):
        return False
    labels = [entry.text.lower() for entry in body if entry.col == 0]
    rising = sum(a <= b for a, b in pairwise(pages)) >= 0.9 * (len(pages) - 1)
    return rising and not any(label.startswith(("total", "合计")) for label in labels)
