"""What is drawn on one page, whether it came from a text layer or from OCR."""

from dataclasses import dataclass, field

from .geometry import Box


@dataclass(slots=True, eq=False)
class Word:
    """Text without spaces. Its box is one font size tall, whatever its letters are."""

    x0: float
    y0: float
    x1: float
    y1: float
    text: str
    size: float
    bold: bool = False


@dataclass(slots=True)
class Sheet:
    """A page turned so that its text is upright.

    `width` and `height` are those of the turned page, and `turns` is the number of clockwise
    quarter turns that bring it back to the page as displayed. `rules` are thin horizontal or
    vertical lines, `fills` shaded rectangles, and `pictures` images and curved artwork.
    """

    number: int
    width: float
    height: float
    words: list[Word]
    rules: list[Box] = field(default_factory=list)
    fills: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    turns: int = 0
    scanned: bool = False

    def displayed(self, box: Box) -> Box:
        """Where a box of this sheet lies on the page as displayed."""
        x0, y0, x1, y1 = box
        width, height = self.width, self.height
        for _ in range(self.turns):
            x0, y0, x1, y1 = height - y1, x0, height - y0, x1
            width, height = height, width
        return Box(round(x0, 2), round(y0, 2), round(x1, 2), round(y1, 2))
