"""The pixels of one table, set upright: crops for the reader, and ink that no cell accounts for."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np
from PIL import Image

from ..document import Cell, Slot, Table
from ..geometry import Box, hull
from ..sheet import Sheet
from . import ink
from .recognizer import read_line

READER_EM = 24  # pixels; the reader misreads smaller print, and larger print only costs time
READER_TILE = 512
SQUEEZE = 0.85


class TableScan:
    """Boxes inside this class are in pixels of the upright page."""

    def __init__(self, table: Table, page_image: Image.Image, dpi: float) -> None:
        self.table = table
        self.zoom = dpi / 72
        turns = _turns(table)
        self.image = page_image.convert("L").rotate(90 * turns, expand=True)
        self.to_page = Sheet(0, *self.image.size, [], turns=turns).displayed
        upright = Sheet(0, *page_image.size, [], turns=-turns % 4).displayed
        self.boxes = {
            (cell.row, cell.col): upright(Box(*(edge * self.zoom for edge in cell.bbox)))
            for cell in table.cells
            if cell.bbox
        }
        self.em = median(box.height for box in self.boxes.values())

    def crop(self, cells: list[Cell]) -> Image.Image:
        """These cells' rows across the whole table, at the size that the reader reads best."""
        whole = hull(self.boxes.values())
        rows = hull(self.boxes[cell.row, cell.col] for cell in cells if cell.bbox)
        window = ink.window(Box(whole.x0, rows.y0, whole.x1, rows.y1).padded(self.em / 2))
        crop = Image.fromarray(np.asarray(self.image)[window])
        zoom = READER_EM / self.em
        # The reader stretches its image over whole tiles; a few pixels more are not worth a tile.
        size = [READER_TILE * math.ceil(SQUEEZE * zoom * side / READER_TILE) for side in crop.size]
        return crop.resize((size[0], size[1]), Image.Resampling.LANCZOS).convert("RGB")

    def inked_slots(self, start: Slot, stop: Slot) -> Iterator[Cell]:
        """The empty slots between these two that hold ink, each with OCR's reading of it."""
        for row in range(start[0], stop[0] + 1):
            for col in range(1, self.table.shape[1]):
                slot = (row, col)
                place = start < slot < stop and slot not in self.boxes and self._place(slot)
                if place and (glyphs := [it for it in self._loose_glyphs if place.holds(it)]):
                    box = hull(glyphs)
                    if box.height > 0.4 * self.em:
                        yield self._cell(slot, box)

    def _cell(self, slot: Slot, box: Box) -> Cell:
        pixels = ink.cut_out(self._white, box, math.ceil(self.em / 4))
        text = "".join(letter.text for letter in read_line(pixels))
        bbox = Box(*(round(edge / self.zoom, 2) for edge in self.to_page(box)))
        return Cell(*slot, text, page=self.table.page, bbox=bbox)

    def _place(self, slot: Slot) -> Box | None:
        """Where an empty slot lies, from its nearest neighbours, so that skew does not matter."""
        row, col = slot
        column = [(c.row, col) for c in self.table.cells if c.col == col and c.col_span == 1]
        corners = [
            (other, beside)
            for other, _ in column
            for beside in range(self.table.shape[1])
            if (row, beside) in self.boxes and (other, beside) in self.boxes
        ]
        if not corners:
            return None
        other, beside = min(corners, key=lambda it: (abs(it[1] - col), abs(it[0] - row)))
        bottom = (
            self.boxes[row, beside].y1 + self.boxes[other, col].y1 - self.boxes[other, beside].y1
        )
        extent = hull(self.boxes[it] for it in column).padded(self.em / 2)
        return Box(extent.x0, bottom - self.em, extent.x1, bottom)

    @cached_property
    def _white(self) -> np.ndarray:
        return ink.whitened(np.asarray(self.image), max(3, round(0.7 * self.em)))

    @cached_property
    def _loose_glyphs(self) -> list[Box]:
        bare = np.where(ink.find_rules(self._white, self.em, [])[1], np.uint8(255), self._white)
        for box in self.boxes.values():
            bare[ink.window(box.padded(2))] = 255
        return ink.glyphs(bare, self.em)


def _turns(table: Table) -> int:
    """How many quarter turns clockwise the table is displayed at, from the way its rows run."""
    run = sum(
        complex(b.bbox.x0 - a.bbox.x0, b.bbox.y0 - a.bbox.y0)
        for a, b in pairwise(table.cells)
        if a.row == b.row and a.bbox and b.bbox
    )
    return round(math.atan2(run.imag, run.real) / (math.pi / 2)) % 4
