"""Whether a grid of aligned text is a table. Geometry decides where it can; a model elsewhere."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from ..geometry import Box, shared_height, shared_width
from ..layout.phrases import LIST_MARKER
from ..meaning.periods import dates_in
from ..numerals import is_amount
from ..vocabulary import says
from .grid import Entry, Grid
from .ruling import Ruling

FILLED = 0.3  # share of its slots that a table fills at the least
WELL_FILLED = 0.75
SURE_ROWS = 3  # labelled rows of figures that no chart and no formula sets by chance
DISPLAY_SIZE = 14.0  # points; one row of larger figures is a headline
TEXT_ROWS = 3
CONTENTS_ROWS = 3
AGREEMENT = 0.5  # share of a grid that the model's box must cover


@dataclass(frozen=True, slots=True)
class Judge:
    """`locate` gives the boxes in which a layout model sees tables, where there is a model."""

    ruling: Ruling
    artwork: list[Box]
    locate: Callable[[], list[Box]] | None = None

    def accepts(self, grid: Grid) -> bool:
        verdict = self._by_geometry(grid)
        if verdict is not None or self.locate is None:
            return bool(verdict)
        box = grid.box
        return any(
            max(0, shared_width(box, seen)) * shared_height(box, seen)
            > AGREEMENT * box.width * box.height
            for seen in self.locate()
        )

    def _by_geometry(self, grid: Grid) -> bool | None:
        """None where it is unsure."""
        body = [entry for entry in grid.entries if not entry.head]
        heads = [entry.text for entry in grid.entries if entry.head and entry.col]
        heads = [] if all(map(is_amount, heads)) and len(heads) < len(grid.columns) - 1 else heads
        filled = Counter(entry.row for entry in body)
        full = [row for row, count in filled.items() if count > 1]
        density = sum(filled[row] for row in full) / (len(full) * len(grid.columns) or 1)
        if len(full) + bool(heads) < 2 or density < FILLED:
            return False
        if len(full) == 1 and (
            len(heads) < filled[full[0]] - 1 or body[0].phrases[0].size > DISPLAY_SIZE
        ):
            return False
        labels = [entry.text for entry in body if entry.col == 0 and entry.row in full]
        if len(grid.columns) == 2 and all(LIST_MARKER.fullmatch(label) for label in labels):
            return False
        if all(says(head, "reference_column") for head in heads) and _is_contents(
            body, len(grid.columns)
        ):
            return False
        values = [entry for entry in body if entry.col]
        figures = [entry for entry in values if is_amount(entry.text)]
        if figures and all(
            LIST_MARKER.fullmatch(entry.text) and "(" in entry.text for entry in figures
        ):
            figures = []  # the numbers of equations
        per_column = Counter(entry.col for entry in figures)
        numeric = any(2 * count > len(full) for count in per_column.values()) or 2 * len(
            figures
        ) > len(values)
        if len(figures) == 1 and figures[0].text.isdecimal() and not any(map(dates_in, heads)):
            numeric = False  # a postcode under an address
        if not numeric and not self._is_text_table(grid):
            return False

        worded = sum(not is_amount(label) for label in labels)
        if self._among_marks(grid):
            if figures and 2 * worded < len(full):
                return False
            return (
                worded >= SURE_ROWS and density > WELL_FILLED and bool(heads) and bool(figures)
            ) or None
        if not heads and 2 * worded < len(full):
            return density > WELL_FILLED and len(full) >= SURE_ROWS and _is_regular(filled)
        headed = {e.col + n for e in grid.entries if e.head for n in range(e.col_span)}
        if (
            figures
            and 2 * worded < len(full)
            and 0 not in headed
            and (len(full) == 1 or len(headed) < len(grid.columns) - 1)
        ):
            if len(full) == 1 and len(figures) < 3:
                return False
            return any(entry.text[0] in "$€£" for entry in figures) or None
        return len(full) > 1 or bool(labels) or 2 * len(figures) > len(values)

    def _is_text_table(self, grid: Grid) -> bool:
        """Without figures, it takes three columns or a rule to tell a table from spaced text."""
        filled = Counter(entry.row for entry in grid.entries)
        full = sum(count >= min(3, len(grid.columns)) for count in filled.values())
        size = grid.entries[0].phrases[0].size
        rules = self.ruling.between(grid.box.y0 - size, grid.box.y1 + size, shading=True)
        ruled = len({rule.y0 for rule in rules if rule.width > 0.8 * grid.box.width}) > 1
        return full >= TEXT_ROWS and 2 * full > len(filled) and (ruled or len(grid.columns) > 2)

    def _among_marks(self, grid: Grid) -> bool:
        """Whether curves or pictures stand among the grid's words, as in a chart."""
        size = grid.entries[0].phrases[0].size
        return any(
            min(shared_width(art, grid.box), shared_height(art, grid.box)) > size
            for art in self.artwork
        )


def _is_regular(filled: Counter[int]) -> bool:
    """The ticks of an axis stand alone on their lines; the labels of a table seldom do."""
    return sum(count == 1 for count in filled.values()) <= len(filled) / 4


def _is_contents(body: list[Entry], width: int) -> bool:
    """A table of contents has words, and then page numbers that never go down."""
    last = [entry.text for entry in body if entry.col == width - 1]
    pages = [int(text) for text in last if text.isdecimal() and len(text) < 4]
    if width > 3 or len(pages) < max(CONTENTS_ROWS, 0.7 * len(last)):
        return False
    if sum(entry.col == 1 < width - 1 and is_amount(entry.text) for entry in body) > len(pages) / 2:
        return False
    rising = sum(a <= b for a, b in pairwise(pages)) >= 0.9 * (len(pages) - 1)
    return rising and not any(says(entry.text, "total") for entry in body if entry.col == 0)
