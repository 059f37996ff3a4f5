"""Pictures and charts, and the labels that are printed in them."""

from collections import defaultdict

from ..geometry import Box, hull, shared_height, shared_width
from ..sheet import Sheet
from ..tables.grid import Fragment
from .paragraphs import Paragraph
from .phrases import Phrase

SMALLEST = 50.0  # points; anything smaller is a logo or an ornament
NEAR = 12.0  # points between the strokes of one drawing
BACKDROP = 0.8  # a picture with this share of the page's height lies behind the text
LABEL_LENGTH = 60  # characters; longer text makes a picture a mere background
LABEL_REACH = 1.8  # ems from the bars to their figures and their axis
BARS = 3
BAR_GAP = 6.0  # most white between two bars, in their thickness
THINNEST = 3.5  # points
MAX_PIECES = 2_000  # more make a map or a mosaic


def foreground(sheet: Sheet) -> list[Box]:
    return [box for box in sheet.pictures[:MAX_PIECES] if box.height < BACKDROP * sheet.height]


def bar_charts(sheet: Sheet) -> list[Box]:
    """Bars are equally thick, start from one line, end at different ones, and hold no words."""
    fills = [fill for fill in _bands(sheet.fills) if min(fill.width, fill.height) > THINNEST]
    charts = []
    if len(fills) > MAX_PIECES:
        return charts
    for upright in (True, False):
        groups: dict[tuple[int, int], list[Box]] = defaultdict(list)
        for fill in fills:
            thickness, foot = (fill.width, fill.y1) if upright else (fill.height, fill.x0)
            groups[round(thickness), round(foot)].append(fill)
        for (thickness, _), group in groups.items():
            if len(group) < BARS:
                continue
            for box in _drawings(group, reach=BAR_GAP * thickness, smallest=0):
                bars = [bar for bar in group if box.holds(bar)]
                lengths = {round((bar.height if upright else bar.width) / 2) for bar in bars}
                words = (word for word in sheet.words if word.text[-2:].isalpha())
                if len(lengths) < BARS or any(bar.holds(w) for w in words for bar in bars):
                    continue
                stacked = [f for f in fills if upright and round(f.width) == thickness]
                charts += [
                    near for near in _drawings([box, *stacked], reach=1.0) if near.holds(box)
                ]
    return charts


def _bands(fills: list[Box]) -> list[Box]:
    """The shaded cells of one row, as one fill."""
    bands: list[Box] = []
    for fill in sorted(fills, key=lambda fill: (round(fill.y0), round(fill.y1), fill.x0)):
        last = bands[-1] if bands else None
        if (
            last
            and abs(last.y0 - fill.y0) + abs(last.y1 - fill.y1) < 1
            and fill.x0 - last.x1 < THINNEST
        ):
            bands[-1] = hull([last, fill])
        else:
            bands.append(fill)
    return bands


def chart_labels(chart: Box, phrases: list[Phrase]) -> list[Phrase]:
    return [p for p in phrases if not p.prose and chart.padded(LABEL_REACH * p.size).holds(p)]


def with_figures(
    items: list[Paragraph | Fragment], sheet: Sheet, charts: dict[Box, str]
) -> list[Paragraph | Fragment]:
    """The items with each figure in its place, holding its labels. Charts come with theirs."""
    others = [box for box in _drawings(foreground(sheet)) if not any(c.holds(box) for c in charts)]
    for drawn in [*charts, *others]:
        box = sheet.displayed(drawn)
        boxes = [item.box if isinstance(item, Paragraph) else item.table.bbox for item in items]
        inside = [at for at, other in enumerate(boxes) if other and box.holds(other)]
        labels = [it for at in inside if isinstance(it := items[at], Paragraph) and _is_label(it)]
        if drawn in charts:
            inside, labels = [], []
        elif len(labels) < len(inside):
            continue
        below = (
            at for at, b in enumerate(boxes) if b and b.y0 >= box.y0 and shared_width(b, box) > 0
        )
        place = inside[0] if inside else next(below, len(items))
        figure = Paragraph(
            "figure", charts.get(drawn) or " ".join(label.text for label in labels), box
        )
        rest = [item for at, item in enumerate(items) if at not in inside]
        items = [*rest[:place], figure, *rest[place:]]
    return items


def _is_label(paragraph: Paragraph) -> bool:
    return paragraph.kind != "caption" and len(paragraph.text) < LABEL_LENGTH and not paragraph.bold


def _drawings(pieces: list[Box], reach: float = NEAR, smallest: float = SMALLEST) -> list[Box]:
    """Pieces that lie near one another, as one box each."""
    boxes: list[Box] = []
    for piece in pieces:
        near = [b for b in boxes if min(shared_width(b, piece), shared_height(b, piece)) > -reach]
        boxes = [*(box for box in boxes if box not in near), hull([piece, *near])]
    return [box for box in boxes if min(box.width, box.height) >= smallest]
