"""Boxes on a page, in points from the top left."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol


class Placed(Protocol):
    """Anything with four edges: a box, a word, a line."""

    @property
    def x0(self) -> float: ...
    @property
    def y0(self) -> float: ...
    @property
    def x1(self) -> float: ...
    @property
    def y1(self) -> float: ...


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    def holds(self, other: Placed) -> bool:
        """Whether the centre of `other` lies in this box."""
        return (
            self.x0 <= (other.x0 + other.x1) / 2 <= self.x1
            and self.y0 <= (other.y0 + other.y1) / 2 <= self.y1
        )

    def padded(self, margin: float) -> "Box":
        return Box(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)


def hull(things: Iterable[Placed]) -> Box:
    """The smallest box around one or more things."""
    first, *rest = things
    x0, y0, x1, y1 = first.x0, first.y0, first.x1, first.y1
    for it in rest:
        x0, y0, x1, y1 = min(x0, it.x0), min(y0, it.y0), max(x1, it.x1), max(y1, it.y1)
    return Box(x0, y0, x1, y1)


def shared_width(a: Placed, b: Placed) -> float:
    """How far two things overlap from left to right; negative for a gap."""
    return min(a.x1, b.x1) - max(a.x0, b.x0)


def shared_height(a: Placed, b: Placed) -> float:
    """How far two things overlap from top to bottom; negative for a gap."""
    return min(a.y1, b.y1) - max(a.y0, b.y0)
