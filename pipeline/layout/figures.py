"""Pictures and charts, and the labels that are printed in them."""

from ..geometry import Box, hull, shared_height, shared_width
from ..sheet import Sheet
from ..tables.grid import Fragment
from .paragraphs import Paragraph

SMALLEST = 50.0  # points; anything smaller is a logo or an ornament
NEAR = 12.0  # points between the strokes of one drawing
BACKDROP = 0.8  # a picture with this share of the page's height lies behind the text
LABEL_LENGTH = 60  # characters; longer text makes a picture a mere background
MAX_PIECES = 2_000


def foreground(sheet: Sheet) -> list[Box]:
    return [box for box in sheet.pictures[:MAX_PIECES] if box.height < BACKDROP * sheet.height]


def with_figures(items: list[Paragraph | Fragment], sheet: Sheet) -> list[Paragraph | Fragment]:
    """The items with each figure in its place, holding its labels."""
    for drawn in _drawings(foreground(sheet)):
        box = sheet.displayed(drawn)
        boxes = [item.box if isinstance(item, Paragraph) else item.table.bbox for item in items]
        inside = [at for at, other in enumerate(boxes) if other and box.holds(other)]
        labels = [it for at in inside if isinstance(it := items[at], Paragraph) and _is_label(it)]
        if len(labels) < len(inside):
            continue
        below = (
            at for at, b in enumerate(boxes) if b and b.y0 >= box.y0 and shared_width(b, box) > 0
        )
        place = inside[0] if inside else next(below, len(items))
        figure = Paragraph("figure", " ".join(label.text for label in labels), box)
        rest = [item for at, item in enumerate(items) if at not in inside]
        items = [*rest[:place], figure, *rest[place:]]
    return items


def _is_label(paragraph: Paragraph) -> bool:
    return paragraph.kind != "caption" and len(paragraph.text) < LABEL_LENGTH and not paragraph.bold


def _drawings(pieces: list[Box]) -> list[Box]:
    """Pieces that lie near one another, as one box each."""
    boxes: list[Box] = []
    for piece in pieces:
        near = [b for b in boxes if min(shared_width(b, piece), shared_height(b, piece)) > -NEAR]
        boxes = [*(box for box in boxes if box not in near), hull([piece, *near])]
    return [box for box in boxes if min(box.width, box.height) >= SMALLEST]
