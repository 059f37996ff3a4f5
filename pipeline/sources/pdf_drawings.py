"""A PDF page's vector graphics, sorted into rules, fills and artwork."""

from typing import Any

import pymupdf

from ..geometry import Box

WHITE = 0xFFFFFF
RULE_WIDTH = 3.0  # points; anything thicker is a fill
HAIRLINE = 0.5
SLANT = 0.02  # a line that leans further is part of a curve
PALE = 0.7  # of white
MAX_DRAWINGS = 20_000  # beyond this a page's drawings are artwork, not ruling


def sort_drawings(
    page: pymupdf.Page, vectors: list[dict[str, Any]]
) -> tuple[list[Box], list[Box], list[Box]]:
    """Rules, fills and artwork."""
    rules: list[Box] = []
    fills: list[Box] = []
    artwork: list[Box] = []
    if len(vectors) > MAX_DRAWINGS:
        return rules, fills, [Box(*page.rect)]
    strokes: list[Box] = []
    spacers: list[tuple[Box, int]] = []
    tints = set()
    for vector in vectors:
        box = Box(*vector["bbox"])
        if not vector["alpha"]:
            continue
        if vector["stroked"]:
            strokes.append(box)
        elif (box.height > RULE_WIDTH >= box.width > HAIRLINE and _is_pale(vector["color"])) or (
            vector["color"] == WHITE and min(box.width, box.height) <= RULE_WIDTH
        ):
            spacers.append((box, vector["color"]))
        elif min(box.width, box.height) <= RULE_WIDTH:
            rules.append(box)
        elif not vector["isrect"]:
            artwork.append(box)
        elif vector["color"] != WHITE:
            fills.append(box)
            tints.add(vector["color"])
    # A narrow cell in the shade of its row looks like a rule, but shows nothing. Nor does a white
    # rule on white.
    for box, colour in spacers:
        if colour in tints:
            fills.append(box)
        elif colour != WHITE or any(fill.padded(RULE_WIDTH).holds(box) for fill in fills):
            rules.append(box)
    # MuPDF pads a stroke's box by its mitre, so only a thin box is surely a line. For any other,
    # the paths themselves are needed, which takes a second pass over the page.
    if all(min(box.width, box.height) <= RULE_WIDTH for box in strokes):
        return rules + strokes, fills, artwork
    for path in page.get_cdrawings() or ():
        if "s" in path["type"]:
            straight = [side for item in path["items"] for side in _sides(*item)]
            curved = 2 * len(straight) < len(path["items"])
            rules += straight if not curved or len(straight) <= 4 else ()
            artwork += [Box(*path["rect"])] if curved else []
    return rules, fills, artwork


def _is_pale(colour: int) -> bool:
    return sum(colour.to_bytes(3)) > PALE * 3 * 255


def _sides(kind: str, *shape: Any) -> list[Box]:
    """The horizontal and vertical lines of one piece of a path."""
    if kind not in ("l", "re", "qu"):
        return []
    points = shape if kind == "l" else shape[0] if kind == "qu" else (shape[0][:2], shape[0][2:])
    (x0, *_, x1), (y0, *_, y1) = (sorted(axis) for axis in zip(*points, strict=True))
    thickness, length = sorted((x1 - x0, y1 - y0))
    if thickness <= min(1, SLANT * length):
        return [Box(x0, y0, x1, y1)]
    if kind == "l":
        return []
    return [Box(x0, y0, x1, y0), Box(x0, y1, x1, y1), Box(x0, y0, x0, y1), Box(x1, y0, x1, y1)]
