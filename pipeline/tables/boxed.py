"""A sheet's fully ruled tables. Where the rules leave doubt, the reading that foots wins."""

from ..geometry import Box, hull
from ..layout.phrases import phrases_to_lines, words_to_phrases
from ..meaning.figures import totals_holding
from ..sheet import Sheet, Word
from .grid import Grid, grid_to_fragment
from .lattice import crowding, find_frames, frame_to_grid, leaves_labels_out
from .ruling import Ruling
from .unboxed import find_unboxed
from .verdicts import Judge

LABEL_REACH = 40.0  # points to the left of a frame in which its row labels may end
PLOTTED = 0.1  # a curve over this share of a frame makes its rules the grid of a chart
PLOT_LABELS = 60  # words; a frame with more is a table with a picture in it
CROWDED = 0.2  # with this share of figures sharing a box, the rules do not bound the cells


def find_boxed(sheet: Sheet, ruling: Ruling) -> tuple[dict[Box, Grid], list[Word]]:
    """The tables, and the words outside them."""
    grids = {}
    words = sheet.words
    for across, down in find_frames(ruling):
        box = hull(across + down)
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
        if grid and not leaves_labels_out(grid, beside) and _rules_win(grid, inside, sheet, ruling):
            grids[box] = grid
            taken = set(inside)
            words = [word for word in words if word not in taken]
    return grids, words


def _rules_win(grid: Grid, words: list[Word], sheet: Sheet, ruling: Ruling) -> bool:
    """Whether the grid that the rules draw is better than the one that alignment gives."""
    crowded = crowding(grid)
    if not crowded:
        return True
    lines = phrases_to_lines(words_to_phrases(words, ruling.down), ruling.down)
    rivals = [item for item in find_unboxed(lines, Judge(ruling, [])) if isinstance(item, Grid)]
    ruled, *aligned = (totals_holding(grid_to_fragment(g, sheet).table) for g in (grid, *rivals))
    return ruled > sum(aligned) or (ruled == sum(aligned) and crowded <= CROWDED)
