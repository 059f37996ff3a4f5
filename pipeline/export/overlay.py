"""A picture of what was found on a page: blocks in reading order, tables, cells and checks."""

from PIL import Image, ImageDraw, ImageFont

from ...vision.errors import CrossfootError
from ..document import Cell, Document, Slot
from ..geometry import Box

Colour = tuple[int, int, int]

BLUE, PURPLE, GREY = (30, 100, 220), (140, 50, 190), (120, 120, 120)
TEAL, GREEN, AMBER, RED = (0, 150, 170), (20, 160, 60), (255, 170, 0), (225, 30, 30)
BLOCK_COLOURS = {"heading": PURPLE, "table": BLUE, "figure": AMBER}
LABEL_POINTS = 7


def draw_overlay(document: Document, page: int, image: Image.Image) -> Image.Image:
    """Draw on a copy of `image`, which shows that page of the document at any resolution."""
    width = next((it.width for it in document.pages if it.number == page), None)
    if not width:
        raise CrossfootError(f"{document.doc} has no page {page} to draw on.")
    picture = image.convert("RGB")
    pen = ImageDraw.Draw(picture, "RGBA")
    zoom = picture.width / width
    font = ImageFont.load_default(max(LABEL_POINTS * zoom, 1))

    def frame(box: Box, colour: Colour, opacity: int) -> None:
        pen.rectangle([edge * zoom for edge in box], (*colour, opacity), colour)

    for table in document.tables:
        verdicts: dict[Slot, bool] = {}
        for check in table.checks:
            verdicts[check.total] = check.holds and verdicts.get(check.total, True)
        for cell in table.cells:
            if cell.page == page and cell.bbox:
                frame(cell.bbox, _colour(cell, verdicts.get((cell.row, cell.col))), 45)
    blocks = [(it, it.bbox) for it in document.blocks if it.page == page and it.bbox]
    for order, (block, box) in enumerate(blocks, 1):
        colour = BLOCK_COLOURS.get(block.kind, GREY)
        frame(box.padded(1.5), colour, 0)
        label = f"{order} {block.kind.replace('_', ' ')} {block.level or ''}"
        pen.text((box.x0 * zoom, (box.y0 - 1) * zoom), label, colour, font, anchor="ls")
    return picture


def _colour(cell: Cell, holds: bool | None) -> Colour:
    if cell.unsure:
        return AMBER
    if holds is not None:
        return GREEN if holds else RED
    return PURPLE if cell.head else GREY if cell.value is None else TEAL
