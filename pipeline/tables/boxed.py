"""A sheet's fully ruled tables. Where the rules leave doubt, the reading that foots wins."""

from collections import Counter
from collections.abc import Iterable

from ..geometry import Box, hull
from ..layout.phrases import Line, phrases_to_lines, words_to_lines, words_to_phrases
from ..meaning.figures import totals_holding
from ..numerals import is_amount
from ..sheet import Sheet, Word
from .entries import split_entries
from .grid import Grid, grid_to_fragment
from .lattice import crowding, find_frames, frame_to_grid, leaves_labels_out
from .lines import has_figures
from .ruling import Ruling
from .unboxed import find_unboxed
from .verdicts import Judge

LABEL_REACH = 40.0  # points to the left of a frame in which its row labels may end
PLOTTED = 0.1  # a curve over this share of a frame makes its rules the grid of a chart
PLOT_LABELS = 60  # words; a frame with more is a table with a picture in it
ABOVE, BELOW = 2.0, 4.0  # ems from a frame to the rest of its table; a heading may come between
ADJOINING = 0.6  # share of the frame's columns in which the rest has entries
CROWDED = 0.2  # with this share of figures sharing a box, the rules do not bound the cells


def find_boxed(sheet: Sheet, judge: Judge) -> tuple[dict[Box, Grid], list[Word]]:
    """The tables, and the words outside them."""
    grids = {}
    ruling = judge.ruling
    words = sheet.words
    frames = {hull(across + down): (across, down) for across, down in find_frames(ruling)}
    for box, (across, down) in frames.items():
        level = [word for word in words if box.y0 <= (word.y0 + word.y1) / 2 <= box.y1]
        inside = [word for word in level if box.x0 <= (word.x0 + word.x1) / 2 <= box.x1]
        beside = [word for word in level if box.x0 - LABEL_REACH < word.x1 < box.x0]
        plotted = any(
            box.holds(art)
            and PLOTTED < art.width * art.height / (box.width * box.height) < 0.95
            and len(inside) < PLOT_LABELS
            for art in sheet.pictures
        )
        grid = frame_to_grid(across, down, inside) if inside and not plotted else None
        if (
            grid
            and not leaves_labels_out(grid, beside)
            and not _goes_on_outside(grid, words, frames)
            and _rules_win(grid, inside, sheet, ruling)
            and (not _could_be_drawing(grid, judge.artwork) or judge.model_sees(box))
        ):
            grids[box] = grid
            taken = set(inside)
            words = [word for word in words if word not in taken]
    return grids, words


def _could_be_drawing(grid: Grid, artwork: list[Box]) -> bool:
    """The frame of a chart or a diagram has curves in it, and few rows with two entries."""
    rows = Counter(entry.row for entry in grid.entries)
    if sum(count > 1 for count in rows.values()) > max(2, len(rows) / 2):
        return False
    return any(grid.box.holds(art) and art.width < grid.box.width - 2 for art in artwork)


def _goes_on_outside(grid: Grid, words: list[Word], frames: Iterable[Box]) -> bool:
    """Whether the frame is round only a part of a table: its head, its body or its total."""
    box, size = grid.box, grid.entries[0].phrases[0].size
    others = [frame for frame in frames if frame != box and not frame.holds(box)]

    def lines(top: float, bottom: float) -> list[Line]:
        near = [
            w for w in words if top < w.y0 + w.size / 2 < bottom and box.x0 < w.x1 and w.x0 < box.x1
        ]
        free = [word for word in near if not any(frame.holds(word) for frame in others)]
        return [Line(split_entries(line)) for line in words_to_lines(free)]

    def fills_columns(line: Line) -> bool:
        cols = {
            c
            for p in line.phrases
            for c, (x0, x1) in enumerate(grid.columns)
            if c and x0 - size < p.x0 and p.x1 < x1 + size
        }
        return len(cols) >= max(2, ADJOINING * (len(grid.columns) - 1))

    if any(
        has_figures(line) and fills_columns(line) for line in lines(box.y1, box.y1 + BELOW * size)
    ):
        return True
    headless = any(entry.row == 0 and entry.col and is_amount(entry.text) for entry in grid.entries)
    return headless and any(map(fills_columns, lines(box.y0 - ABOVE * size, box.y0)))


def _rules_win(grid: Grid, words: list[Word], sheet: Sheet, ruling: Ruling) -> bool:
    """Whether the grid that the rules draw is better than the one that alignment gives."""
    crowded = crowding(grid)
    if not crowded:
        return True
    lines = phrases_to_lines(words_to_phrases(words, ruling.down), ruling.down)
    rivals = [item for item in find_unboxed(lines, Judge(ruling, [])) if isinstance(item, Grid)]
    ruled, *aligned = (totals_holding(grid_to_fragment(g, sheet).table) for g in (grid, *rivals))
    return ruled > sum(aligned) or (ruled == sum(aligned) and crowded <= CROWDED)
