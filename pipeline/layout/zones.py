"""A page's columns: phrases to zones that can each be read from top to bottom.

A gutter is told from the gap between two columns of a table by the running text beside it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile

from ..geometry import Box, Placed, shared_height
from ..tables.ruling import Ruling
from ..vocabulary import says
from .phrases import Phrase, on_one_line, phrases_to_lines

COLUMN_LINES = 3  # this many lines of text, flush left, make the edge of a column
COLUMN_WIDTH = 9.0  # ems; anything narrower is a column of a table or of list markers
GUTTER = 0.7  # ems
RAGGED = 1.0  # ems by which centred or hanging lines stand out from a column's edge
FLUSH = 2.5  # ems; an indented line still belongs to its column
BRIDGING_ROWS = 2  # rows with a label on one side and a figure on the other make a table
OWN_BASELINES = 0.6  # with fewer of their lines level, two sides are not one table
ROW_HEIGHT = 60.0  # points; rules further apart than this part sections, not rows
BLANK = 1.2  # ems of white across both columns, which may end them
MARGIN = 0.085  # share of the page's width
TAB_LETTERS = 6
HEAD_MARGIN = 0.1  # share of its height
MAX_DEPTH = 12


@dataclass(slots=True)
class Zone:
    """`boxes` are the ruled tables and pictures that stand among the phrases."""

    phrases: list[Phrase]
    boxes: list[Box] = field(default_factory=list)


def margin_notes(phrases: list[Phrase], width: float) -> list[Phrase]:
    """The tabs that some reports set in the outer margin, turned or a character to a line."""
    notes = []
    for outer in (lambda p: p.x1 < MARGIN * width, lambda p: p.x0 > (1 - MARGIN) * width):
        found = [p for p in phrases if outer(p) and not p.figure and p.x1 - p.x0 < 1.6 * p.size]
        tabs = [
            p
            for p in found
            if p.y1 - p.y0 > 3 * p.size or (p.text.isalpha() and not p.text.isascii())
        ]
        notes += tabs if sum(len(phrase.text) for phrase in tabs) >= TAB_LETTERS else []
    return notes


def page_zones(page: Zone, height: float, ruling: Ruling) -> list[Zone]:
    """Zones in reading order. A lone line at the top or the foot belongs to no column."""
    phrases = sorted(page.phrases, key=lambda phrase: phrase.y0)
    ends = []
    for ordered in (phrases, phrases[::-1]):
        line = list(takewhile(partial(on_one_line, ordered[0]), ordered)) if ordered else []
        after = ordered[len(line) : len(line) + 1]
        outer = after and not HEAD_MARGIN * height < line[0].y0 < (1 - HEAD_MARGIN) * height
        apart = outer and -shared_height(line[0], after[0]) > BLANK * line[0].size
        ends.append(
            line
            if apart
            and len(line) < 3
            and not any(b.y0 < line[0].y0 < height / 2 for b in page.boxes)
            else []
        )
    body = Zone([p for p in page.phrases if p not in ends[0] and p not in ends[1]], page.boxes)
    zones = _split(body, ruling)
    footer = any(p.text.isdecimal() for p in ends[1]) and all(p.prose or p.figure for p in ends[1])
    if len(zones) > 1:
        return [Zone(ends[0]), *zones, Zone(ends[1])]
    return [Zone(ends[0] + body.phrases, page.boxes), Zone(ends[1])] if footer else [page]


def _split(zone: Zone, ruling: Ruling, depth: int = 0) -> list[Zone]:
    gutters = (box for box in _gutters(zone) if not _ruled_across(box, ruling))
    gutter = max(gutters, key=lambda box: box.height, default=None)
    if gutter is None or depth == MAX_DEPTH:
        return [zone] if zone.phrases or zone.boxes else []

    def side(thing: Placed) -> int:
        y = (thing.y0 + thing.y1) / 2
        return 0 if y < gutter.y0 else 3 if y > gutter.y1 else 1 if thing.x0 < gutter.x0 else 2

    parts = [Zone([]) for _ in range(4)]
    for phrase in zone.phrases:
        parts[side(phrase)].phrases.append(phrase)
    for box in zone.boxes:
        parts[side(box)].boxes.append(box)
    return [piece for part in parts for piece in _split(part, ruling, depth + 1)]


def _ruled_across(gutter: Box, ruling: Ruling) -> bool:
    """The rules and shaded rows of a table run on through the gaps between its columns."""
    lines = ruling.between(gutter.y0, gutter.y1, shading=True)
    crossing = {
        round(line.y0 / 4)
        for line in lines
        if line.x0 < gutter.x0 - 30 and line.x1 > gutter.x1 + 10
    }
    return len(crossing) > max(COLUMN_LINES, gutter.height / ROW_HEIGHT)


def _gutters(zone: Zone) -> Iterator[Box]:
    if len(zone.phrases) < COLUMN_LINES:
        return
    things: list[Placed] = sorted([*zone.phrases, *zone.boxes], key=lambda thing: thing.y0)
    left = min(thing.x0 for thing in things)
    starts: dict[int, list[Phrase]] = defaultdict(list)
    for phrase in zone.phrases:
        if not phrase.figure and phrase.x0 - left > COLUMN_WIDTH * phrase.size:
            starts[round(phrase.x0 / 3)].append(phrase)
    for key, flush in starts.items():
        flush = flush + starts.get(key + 1, [])
        if len(flush) < COLUMN_LINES or not any(len(phrase.text) > 2 for phrase in flush):
            continue
        edge, size = min(phrase.x0 for phrase in flush), min(phrase.size for phrase in flush)
        top, bottom = (
            min(p.y0 for p in flush) - FLUSH * size,
            max(p.y1 for p in flush) + FLUSH * size,
        )
        edge = min(
            p.x0 for p in zone.phrases if p.x0 > edge - RAGGED * size and top < p.y0 < bottom
        )
        for stretch in _clear_stretches(things, edge - GUTTER * size, edge - 0.5):
            if sum(phrase in flush for phrase in stretch) < COLUMN_LINES - 1:
                continue
            for part in _between_tables(stretch, edge, size):
                if _parts_columns(part, edge, size):
                    yield Box(edge - 0.5, part[0].y0, edge, max(it.y1 for it in part))


def _clear_stretches(things: list[Placed], x0: float, x1: float) -> Iterator[list[Placed]]:
    """The runs of things, from the top down, none of which enters the strip."""
    stretch: list[Placed] = []
    blocked = float("-inf")
    for thing in things:
        if thing.x0 < x1 and thing.x1 > x0:
            yield [it for it in stretch if (it.y0 + it.y1) / 2 < thing.y0]
            stretch, blocked = [], max(blocked, thing.y1)
        elif (thing.y0 + thing.y1) / 2 > blocked:
            stretch.append(thing)
    yield stretch


def _between_tables(stretch: list[Placed], edge: float, size: float) -> Iterator[list[Placed]]:
    """Leave out the bands in which a table's rows run across the strip."""
    if len(stretch) <= COLUMN_LINES:
        return
    bands: list[list[Placed]] = []
    bottom = float("-inf")
    for thing in stretch:
        if thing.y0 - bottom > BLANK * size:
            bands.append([])
        bands[-1].append(thing)
        bottom = max(bottom, thing.y1)
    run: list[list[Placed]] = []
    for band in bands:
        if not _bridged([it for it in band if isinstance(it, Phrase)], edge):
            run.append(band)
            continue
        # The table's head may be a band of its own: one with no text at the column's edge.
        while run and not any(0 <= it.x0 - edge + 1 < FLUSH * size for it in run[-1]):
            run.pop()
        yield _trimmed([it for kept in run for it in kept], edge)
        run = []
    yield _trimmed([it for kept in run for it in kept], edge)


def _bridged(band: list[Phrase], edge: float) -> bool:
    right = phrases_to_lines(phrase for phrase in band if phrase.x0 >= edge - 1)
    left = [phrase for phrase in band if phrase.x0 < edge - 1]
    rows = sum(
        line.phrases[-1].figure
        and line.phrases[0].figure | (len(line.phrases[0].text) == 1)
        and line.x0 - edge > FLUSH * line.size
        and any(abs(phrase.y1 - line.y1) < 1 for phrase in left)
        for line in right
    )
    return rows >= BRIDGING_ROWS and 2 * rows >= len(right)


def _trimmed(part: list[Placed], edge: float) -> list[Placed]:
    """Columns start level: what stands on the left above the right one's top is not in them."""
    right = [thing for thing in part if thing.x0 >= edge - 1]
    if not right:
        return []
    top = right[0].y0
    for thing in reversed([thing for thing in part if thing.y0 < top]):
        if top - thing.y1 > BLANK * (right[0].y1 - right[0].y0):
            break
        top = thing.y0
    return [thing for thing in part if thing.y0 >= top]


def _parts_columns(part: list[Placed], edge: float, size: float) -> bool:
    """Whether there is running text on one side, and no row labels for it on the other."""
    left = [thing for thing in part if thing.x0 < edge - 1]
    right = [thing for thing in part if thing.x0 >= edge - 1]
    if not left or max(it.x1 for it in left) - min(it.x0 for it in left) < COLUMN_WIDTH * size:
        return False
    flush = [it for it in right if it.x0 - edge < FLUSH * size]
    texts = [_running_text(side) for side in (left, right)]
    if min(texts) >= COLUMN_LINES:
        return True
    if _two_tables(left, right, edge):
        return True
    if max(texts) < COLUMN_LINES or len(flush) < COLUMN_LINES:
        return False
    # Beside a table or a picture, running text keeps baselines of its own.
    few, many = sorted((left, flush), key=len)
    level = sum(any(abs(a.y1 - b.y1) < 0.1 * size for b in many) for a in few)
    return level < OWN_BASELINES * len(few)


def _two_tables(left: Sequence[Placed], right: Sequence[Placed], edge: float) -> bool:
    """Whether each side has rows of figures with labels of its own, and totals of its own."""
    for side in (left, right):
        if sum(isinstance(it, Phrase) and it.figure for it in side) < COLUMN_LINES:
            return False
    sides = [
        phrases_to_lines(it for it in side if isinstance(it, Phrase)) for side in (left, right)
    ]
    rows = [
        [line for line in side if line.phrases[-1].figure and not line.phrases[0].figure]
        for side in sides
    ]
    labels = [row.phrases[0].text for row in rows[1] if row.x0 - edge < FLUSH * row.size]
    if min(len(rows[0]), len(labels)) < COLUMN_LINES:
        return False
    level = sum(any(abs(a.y1 - b.y1) < 0.1 * a.size for b in sides[0]) for a in rows[1])
    return level < OWN_BASELINES * len(rows[1]) or (
        any(says(label, "total") for label in labels[:-1])
        and len(set(labels)) > OWN_BASELINES * len(labels)
        and sum(not line.phrases[-1].figure for line in sides[0]) < len(rows[0])
    )


def _running_text(side: Sequence[Placed]) -> int:
    """How many lines fill the side's measure, stand alone, and run on into the next."""
    phrases = [thing for thing in side if isinstance(thing, Phrase)]
    count = 0
    for before, phrase, after in zip([None, *phrases], phrases, phrases[1:], strict=False):
        alone = not (before and on_one_line(before, phrase) and len(before.text) > 3)
        below = 0.5 * phrase.size < after.y0 - phrase.y0 < 2.2 * phrase.size
        fills = (
            after.x1 - phrase.x1 < 4 * phrase.size and abs(after.x0 - phrase.x0) < 4 * after.size
        )
        runs_on = not after.text[0].isupper() or abs(after.x1 - phrase.x1) < 1
        count += alone and below and fills and runs_on and phrase.prose
    return count
