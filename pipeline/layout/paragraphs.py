"""Lines of running text to paragraphs, list items, captions and footnotes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ..document import BlockKind
from ..geometry import Box, hull
from ..tables.lines import CAPTION, has_columns
from .phrases import LIST_MARKER, Line, join_lines

LEADING = 0.45  # ems of white between lines, where a page shows no habit of its own
WIDEST_LEADING = 1.3
PARAGRAPH_GAP = 0.3  # ems of white beyond the leading
INDENT = 0.8  # ems
SHORT = 3.0  # ems; a line that ends this far before the next word would have, ends a paragraph

_ENUMERATOR = re.compile(
    r"[一二三四五六七八九十\d]{1,3}、|[（(][一二三四五六七八九十\d]{1,3}[）)]|第.{1,3}[节章]"
)
_CLOSED = tuple(".:;?!。：；？！")


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Text with the typography that later tells a heading from the body."""

    kind: BlockKind
    text: str
    box: Box
    size: float = 0.0
    bold: bool = False
    lines: int = 1
    spaced: tuple[Line, ...] = ()  # its lines, if they are set in columns as a table's head is


def lines_to_paragraphs(lines: list[Line], measure: float) -> list[Paragraph]:
    """`measure` is the right edge of the column."""
    gaps = Counter(
        round((b.y0 - a.y1) / a.size, 1) for a, b in pairwise(lines) if measure - a.x1 < 4 * a.size
    )
    leading = next((gap for gap, _ in gaps.most_common() if 0 <= gap < WIDEST_LEADING), LEADING)
    runs: list[list[Line]] = []
    for line in lines:
        if runs and _runs_on(runs[-1], line, leading, measure):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [_paragraph(run) for run in runs]


def _is_item(line: Line) -> bool:
    words = line.phrases[0].words
    return len(words) + len(line.phrases) > 2 and bool(LIST_MARKER.fullmatch(words[0].text))


def _runs_on(run: list[Line], line: Line, leading: float, measure: float) -> bool:
    above, size = run[-1], line.size
    if (
        line.y0 - above.y1 > (leading + PARAGRAPH_GAP) * size
        or abs(above.size - size) > 0.12 * size
    ):
        return False
    first = line.phrases[0].words[0]
    closed = above.phrases[-1].text.endswith(_CLOSED)
    if first.text[0].islower() and not (closed and _is_item(line)):
        return True
    next_word = first.x1 - first.x0 if first.text.isascii() else size
    short = measure - above.x1 - next_word > SHORT * size
    if above.bold != line.bold and (short or closed or above.bold):
        return False
    if (_is_item(line) or _ENUMERATOR.match(first.text)) and (closed or short or _is_item(run[0])):
        return False
    if closed and line.x0 - above.x0 > INDENT * size and not _is_item(above):
        return False
    return not short


def _paragraph(run: list[Line]) -> Paragraph:
    text = join_lines(line.text for line in run)
    kind = (
        "caption"
        if CAPTION.match(text) and len(run) < 5
        else "list_item"
        if _is_item(run[0])
        else "paragraph"
    )
    return Paragraph(
        kind,
        text,
        hull(run),
        run[0].size,
        all(line.bold for line in run),
        len(run),
        tuple(run) if has_columns(run[-1]) and len(run) < 4 else (),
    )
