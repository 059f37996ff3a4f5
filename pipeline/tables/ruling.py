"""A page's rules, joined into whole lines, and the edges of its shaded bands."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from ..geometry import Box
from ..sheet import Sheet

SNAP = 2.0  # points; pieces this close are one line
SHORTEST = 5.0  # points; anything shorter is a dot or a corner


@dataclass(frozen=True, slots=True)
class Ruling:
    """Lines without thickness: `across` and `shade_edges` from the top, `down` from the left."""

    across: list[Box]
    down: list[Box]
    shade_edges: list[Box]

    def between(self, top: float, bottom: float, *, shading: bool = False) -> list[Box]:
        """The horizontal lines from one height to another."""
        found = []
        for lines in (self.across, self.shade_edges) if shading else (self.across,):
            start = bisect_left(lines, top, key=lambda line: line.y0)
            found += lines[start : bisect_right(lines, bottom, key=lambda line: line.y0)]
        return found

    def parts(self, x: float, top: float, bottom: float, *, shading: bool = False) -> bool:
        """Whether a horizontal line passes `x` between two heights."""
        return any(line.x0 <= x <= line.x1 for line in self.between(top, bottom, shading=shading))


def find_ruling(sheet: Sheet) -> Ruling:
    across = [((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in sheet.rules if x1 - x0 >= y1 - y0]
    down = [((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in sheet.rules if x1 - x0 < y1 - y0]
    return Ruling(
        [Box(start, y, stop, y) for y, start, stop in _joined(across, 1.0)],
        [Box(x, start, x, stop) for x, start, stop in _joined(down, SNAP)],
        [Box(start, y, stop, y) for y, start, stop in _joined(_shade_edges(sheet.fills), SNAP)],
    )


def _joined(
    pieces: Iterable[tuple[float, float, float]], reach: float
) -> list[tuple[float, float, float]]:
    """Pieces, as (level, start, stop), with those in line and within reach made one."""
    levels: list[list[tuple[float, float, float]]] = []
    for piece in sorted(pieces):
        if not levels or piece[0] - levels[-1][0][0] > SNAP:
            levels.append([])
        levels[-1].append(piece)
    lines = []
    for level in levels:
        spans: list[list[float]] = []
        for _, start, stop in sorted(level, key=lambda piece: piece[1]):
            if spans and start - spans[-1][1] <= reach:
                spans[-1][1] = max(spans[-1][1], stop)
            else:
                spans.append([start, stop])
        at = level[len(level) // 2][0]
        lines += [(at, start, stop) for start, stop in spans if stop - start >= SHORTEST]
    return lines


def _shade_edges(fills: list[Box]) -> list[tuple[float, float, float]]:
    """The tops and bottoms of fills, but not of those that only tint a line inside another."""
    edges = []
    open_fills: list[Box] = []
    for fill in sorted(fills, key=lambda fill: (round(fill.y0), -fill.y1)):
        open_fills = [other for other in open_fills[-40:] if other.y1 > fill.y0 + 1]
        if not any(
            other.x0 - 1 <= fill.x0 and fill.x1 <= other.x1 + 1 and fill.y1 <= other.y1 + 1
            for other in open_fills
            if other.height < 6 * fill.height
        ):
            edges += [(fill.y0, fill.x0, fill.x1), (fill.y1, fill.x0, fill.x1)]
            open_fills.append(fill)
    return edges
