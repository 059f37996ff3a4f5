"""One sheet, read: ruled tables, then columns, then the tables and paragraphs of each."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from statistics import median

from ..geometry import Box, hull
from ..sheet import Sheet
from ..tables.boxed import find_boxed
from ..tables.grid import Fragment, Grid, grid_to_fragment
from ..tables.ruling import find_ruling
from ..tables.unboxed import find_unboxed
from ..tables.verdicts import Judge
from .figures import bar_charts, chart_labels, foreground, with_figures
from .paragraphs import Paragraph, lines_to_paragraphs
from .phrases import Line, join_lines, phrases_to_lines, words_to_phrases
from .zones import Zone, margin_notes, page_zones

Item = Paragraph | Fragment

MODEL_WORDS = 1200  # the layout model can take minutes over a page with a few thousand
FOOTNOTE_SIZE = 0.92  # of the size of the column above


def read_sheet(sheet: Sheet, locate: Callable[[], list[Box]] | None = None) -> list[Item]:
    """What the sheet holds, in reading order, with boxes as displayed.

    `locate` gives a layout model's table boxes. It is called only if geometry is unsure.
    """
    ruling = find_ruling(sheet)
    model = cache(locate) if locate and len(sheet.words) <= MODEL_WORDS else None
    judge = Judge(ruling, foreground(sheet), model)
    boxed, words = find_boxed(sheet, judge)
    phrases = words_to_phrases(words, ruling.down)
    tabs = margin_notes(phrases, sheet.width)
    phrases = [phrase for phrase in phrases if phrase not in tabs] if tabs else phrases
    charts = {}
    for bars in bar_charts(sheet):
        if labels := chart_labels(bars, phrases):
            charts[hull([bars, *labels])] = " ".join(line.text for line in phrases_to_lines(labels))
            phrases = [phrase for phrase in phrases if phrase not in labels]
    judge = replace(judge, artwork=judge.artwork + list(charts))
    *columns, last = [
        _read_zone(zone, boxed, judge, sheet)
        for zone in page_zones(Zone(phrases, list(boxed)), sheet.height, ruling)
    ]
    items: list[Item] = []
    footnotes: list[Item] = []
    for column in columns:
        start = _footnotes_start(column, sheet) if len(columns) > 1 else len(column)
        items += column[:start]
        footnotes += column[start:]
    items += footnotes + last
    if tabs:
        text = join_lines(tab.text for tab in tabs)
        items.append(Paragraph("running_head", text, sheet.displayed(hull(tabs))))
    return with_figures(items, sheet, charts)


def _read_zone(zone: Zone, boxed: dict[Box, Grid], judge: Judge, sheet: Sheet) -> list[Item]:
    lines = phrases_to_lines(zone.phrases, judge.ruling.down)
    measure = max((line.x1 for line in lines), default=0.0)
    found: list[Line | Grid] = []
    for box in [*sorted(zone.boxes, key=lambda box: box.y0), None]:
        above = [line for line in lines if box is None or line.y0 < box.y0]
        lines = lines[len(above) :]
        found += find_unboxed(above, judge, after_table=bool(found), before_table=box is not None)
        found += [boxed[box]] if box else []

    items: list[Item] = []
    for item in [*found, None]:
        if isinstance(item, Line):
            lines.append(item)
            continue
        for paragraph in lines_to_paragraphs(lines, measure):
            items.append(replace(paragraph, box=sheet.displayed(paragraph.box)))
        lines = []
        if item:
            items.append(grid_to_fragment(item, sheet))
    return items


def _footnotes_start(column: list[Item], sheet: Sheet) -> int:
    """The small type at a column's foot, which is read after the text of all the columns."""
    sizes = [item.size for item in column if isinstance(item, Paragraph) and item.lines > 2]
    small = FOOTNOTE_SIZE * median(sizes[:2]) if sizes else 0
    start = len(column)
    while start and isinstance(item := column[start - 1], Paragraph):
        if item.size >= small or item.box.y0 < sheet.height / 2 or item.kind == "caption":
            break
        start -= 1
    return len(column) if start and isinstance(column[start - 1], Fragment) else start
