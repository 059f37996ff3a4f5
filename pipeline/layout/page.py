"""One sheet, read: ruled tables, then columns, then the tables and paragraphs of each."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ..geometry import Box, hull
from ..sheet import Sheet, Word
from ..tables.grid import Fragment, Grid, grid_to_fragment
from ..tables.lattice import bounds_its_cells, find_frames, frame_to_grid
from ..tables.ruling import Ruling, find_ruling
from ..tables.unboxed import find_unboxed
from ..tables.verdicts import Judge
from .figures import foreground, with_figures
from .paragraphs import Paragraph, lines_to_paragraphs
from .phrases import Line, join_lines, phrases_to_lines, words_to_phrases
from .zones import Zone, margin_notes, split_zones

LABEL_REACH = 40.0  # points to the left of a frame in which its row labels may end


def read_sheet(
    sheet: Sheet, locate: Callable[[], list[Box]] | None = None
) -> list[Paragraph | Fragment]:
    """What the sheet holds, in reading order, with boxes as displayed.

    `locate` gives a layout model's table boxes. It is called only if geometry is unsure.
    """
    ruling = find_ruling(sheet)
    boxed, words = _boxed_tables(sheet.words, ruling)
    phrases = words_to_phrases(words, ruling.down)
    tabs = margin_notes(phrases, sheet.width)
    phrases = [phrase for phrase in phrases if phrase not in tabs] if tabs else phrases
    judge = Judge(ruling, foreground(sheet), sheet.fills, locate and cache(locate))
    items: list[Paragraph | Fragment] = []
    for zone in split_zones(Zone(phrases, list(boxed))):
        lines = phrases_to_lines(zone.phrases, ruling.down)
        measure = max((line.x1 for line in lines), default=0.0)
        for box in [*sorted(zone.boxes, key=lambda box: box.y0), None]:
            above = [line for line in lines if box is None or line.y0 < box.y0]
            lines = lines[len(above) :]
            items += _flow(
                find_unboxed(
                    above,
                    ruling,
                    judge,
                    before_table=box is not None,
                    after_table=bool(items) and isinstance(items[-1], Fragment),
                ),
                measure,
                sheet,
            )
            if box:
                items.append(grid_to_fragment(boxed[box], sheet))
    if tabs:
        text = join_lines(tab.text for tab in tabs)
        items.append(Paragraph("running_head", text, sheet.displayed(hull(tabs))))
    return with_figures(items, sheet)


def _boxed_tables(words: list[Word], ruling: Ruling) -> tuple[dict[Box, Grid], list[Word]]:
    """The fully ruled tables, and the words outside them."""
    grids = {}
    for across, down in find_frames(ruling):
        box = hull(across + down)
        inside = [word for word in words if box.holds(word)]
        left = Box(box.x0 - LABEL_REACH, box.y0, box.x0, box.y1)
        grid = frame_to_grid(across, down, inside)
        if grid and bounds_its_cells(grid, [word for word in words if left.holds(word)]):
            grids[box] = grid
            taken = set(inside)
            words = [word for word in words if word not in taken]
    return grids, words


def _flow(found: list[Line | Grid], measure: float, sheet: Sheet) -> list[Paragraph | Fragment]:
    items: list[Paragraph | Fragment] = []
    lines: list[Line] = []
    for item in [*found, None]:
        if isinstance(item, Line):
            lines.append(item)
            continue
        for paragraph in lines_to_paragraphs(lines, measure):
            items.append(replace(paragraph, box=sheet.displayed(paragraph.box)))
        lines = []
        if item:
            items.append(grid_to_fragment(item, sheet))
    return items
