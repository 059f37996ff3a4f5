"""Whether a grid of aligned text is a table. Geometry decides where it can; a model elsewhere."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

from ..geometry import Box, shared_height, shared_width
from ..layout.phrases import LIST_MARKER
from ..meaning.periods import dates_in
from ..numerals import is_amount
from ..vocabulary import says
from .grid import Entry, Grid
from .ruling import Ruling

FILLED = 0.3  # share of its slots that a table fills at the least
HALF_FILLED = 0.5
WELL_FILLED = 0.75
ACROSS = 0.8  # share of a grid's width
SURE_ROWS = 3  # labelled rows of figures that no chart and no formula sets by chance
DISPLAY_SIZE = 14.0  # points; one row of larger figures is a headline
LONG_ROWS = 12  # full rows of figures, labelled or not, that no chart has
TEXT_ROWS = 3
CONTENTS_ROWS = 3
AGREEMENT = 0.5  # share of a grid that the model's box must cover


class Verdict(Enum):
    """What geometry makes of a grid. The model is asked about the two in the middle."""

    NO = 0
    UNLIKELY = 1
    LIKELY = 2
    YES = 3


class _Census:
    """What a grid holds."""

    def __init__(self, grid: Grid) -> None:
        self.width = len(grid.columns)
        self.body = [entry for entry in grid.entries if not entry.head]
        self.size = self.body[0].phrases[0].size
        self.filled = Counter(entry.row for entry in self.body)
        full = {row for row, count in self.filled.items() if count > 1}
        self.rows = len(full)
        self.density = sum(self.filled[row] for row in full) / (self.rows * self.width or 1)
        heads = [entry for entry in grid.entries if entry.head]
        self.headed = {entry.col + step for entry in heads for step in range(entry.col_span)}
        self.heads = [entry.text for entry in heads if entry.col]
        if all(map(is_amount, self.heads)) and len(self.heads) < self.width - 1:
            self.heads = []
        self.labels = [entry.text for entry in self.body if entry.col == 0 and entry.row in full]
        self.worded = sum(not is_amount(label) for label in self.labels)
        self.values = [entry for entry in self.body if entry.col]
        self.figures = [entry for entry in self.values if is_amount(entry.text)]
        if all(LIST_MARKER.fullmatch(entry.text) and "(" in entry.text for entry in self.figures):
            self.figures = []  # the numbers of equations

    @property
    def numeric(self) -> bool:
        """Whether it has a column of figures."""
        if len(self.figures) == 1 and self.figures[0].text.isdecimal():
            return any(map(dates_in, self.heads))  # or else it is a postcode under an address
        most = max(Counter(entry.col for entry in self.figures).values(), default=0)
        return 2 * most > self.rows or 2 * len(self.figures) > len(self.values)

    @property
    def money(self) -> bool:
        return any(entry.text[0] in "$€£" for entry in self.figures)


@dataclass(frozen=True, slots=True)
class Judge:
    """`locate` gives the boxes in which a layout model sees tables, where there is a model."""

    ruling: Ruling
    artwork: list[Box]
    locate: Callable[[], list[Box]] | None = None

    def accepts(self, grid: Grid) -> bool:
        verdict = self._by_geometry(grid)
        if verdict in (Verdict.NO, Verdict.YES) or self.locate is None:
            return verdict in (Verdict.LIKELY, Verdict.YES)
        return self.model_sees(grid.box)

    def model_sees(self, box: Box) -> bool:
        """True where there is no model to ask."""
        return self.locate is None or any(
            max(0, shared_width(box, seen)) * shared_height(box, seen)
            > AGREEMENT * box.width * box.height
            for seen in self.locate()
        )

    def _by_geometry(self, grid: Grid) -> Verdict:
        held = _Census(grid)
        if _is_something_else(held) or not (held.numeric or self._is_text_table(grid, held)):
            return Verdict.NO
        unlabelled = 2 * held.worded < held.rows
        solid = held.rows >= SURE_ROWS and held.density > WELL_FILLED
        if self._among_marks(grid, held.size):
            if held.figures and unlabelled:
                return Verdict.NO
            return Verdict.YES if solid and held.heads and held.numeric else Verdict.UNLIKELY
        if unlabelled and not held.heads and not (solid and _is_regular(held.filled)):
            return Verdict.NO  # an axis and the values of its marks
        if held.money or (solid and held.numeric and held.rows >= LONG_ROWS and held.width > 3):
            return Verdict.YES
        if unlabelled and held.heads and 0 not in held.headed:
            if held.rows == 1 and len(held.figures) < SURE_ROWS:
                return Verdict.NO
            if held.rows == 1 or len(held.headed) < held.width - 1:
                return Verdict.UNLIKELY
        pages = held.rows >= CONTENTS_ROWS and held.width < 4 and not held.heads
        pages = pages and all(e.text.isdecimal() and len(e.text) < 4 for e in held.figures)
        labelled = held.numeric and not pages and (held.heads or not unlabelled)
        # Axes and fraction bars are rules too: it takes two that run right across.
        if (labelled and held.density > HALF_FILLED) or self._ruled(grid, held.size):
            return Verdict.YES
        underlined = self.ruling.between(grid.box.y0, grid.box.y1 + held.size, shading=True)
        return Verdict.YES if underlined and not held.numeric else Verdict.LIKELY

    def _ruled(self, grid: Grid, size: float) -> bool:
        """Whether rules or shading run across the grid at two heights or more."""
        widths: Counter[float] = Counter()
        for line in self.ruling.between(grid.box.y0 - size, grid.box.y1 + size, shading=True):
            widths[line.y0] += max(0, round(shared_width(line, grid.box)))
        return sum(width > ACROSS * grid.box.width for width in widths.values()) > 1

    def _is_text_table(self, grid: Grid, held: _Census) -> bool:
        """Without figures, it takes three columns or rules to tell a table from spaced text."""
        filled = Counter(entry.row for entry in grid.entries)
        full = sum(count >= min(3, held.width) for count in filled.values())

        return (
            full >= TEXT_ROWS
            and 2 * full > len(filled)
            and (held.width > 2 or self._ruled(grid, held.size))
        )

    def _among_marks(self, grid: Grid, size: float) -> bool:
        """Whether curves or pictures stand among the grid's words, as in a chart."""
        return any(
            min(shared_width(art, grid.box), shared_height(art, grid.box)) > size
            for art in self.artwork
        )


def _is_something_else(held: _Census) -> bool:
    """Scattered text, a headline, a list, or a table of contents."""
    if held.rows + bool(held.heads) < 2 or held.density < FILLED:
        return True
    if held.rows == 1 and (
        len(held.heads) < max(held.filled.values()) - 1 or held.size > DISPLAY_SIZE
    ):
        return True
    if held.width == 2 and all(LIST_MARKER.fullmatch(label) for label in held.labels):
        return True
    paged = all(says(head, "reference_column") for head in held.heads)
    return paged and _is_contents(held.body, held.width)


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
