"""What one line can tell of whether it belongs to a table."""

import re

from ..layout.phrases import LIST_MARKER, Line
from ..numerals import is_amount

ROW_GAP = 3.2  # ems of white that end a table, unless the next row matches it exactly
TIGHT = 0.7  # ems of white between the lines of one paragraph
ALIGNED = 0.6  # ems between edges that look level
LABEL_LINES = 7  # most lines in a row that can pass without a figure
TITLE_SIZE = 1.25  # a line this much larger than the table's text is no part of it

CAPTION = re.compile(
    r"(?i:table|tab\.|figure|fig\.|exhibit|chart|diagram|表|图)"
    r"[\s:]*[A-Z]{0,2}[-–.]?\d[-–.\d]*+(?! [a-z])|TABLE[.:]"
)


def has_figures(line: Line) -> bool:
    """Whether the line is a row with a figure in it, beyond its label."""
    phrases = line.phrases
    return any(phrase.figure and is_amount(phrase.text) for phrase in phrases[1:])


def has_columns(line: Line) -> bool:
    first, *rest = line.phrases
    return len(rest) > 1 or (len(rest) == 1 and not LIST_MARKER.fullmatch(first.text))


def leading(upper: Line, lower: Line) -> float:
    """The white between two lines, in ems."""
    return (lower.y0 - upper.y1) / min(upper.size, lower.size)
