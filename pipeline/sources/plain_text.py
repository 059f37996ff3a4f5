"""Plain text as pages of paragraphs and tables.

Text in columns is laid out as a typewritten sheet and read by the same engine as a PDF page.
"""

import re
from itertools import groupby
from unicodedata import east_asian_width

from ..document import Block, Cell, Table
from ..geometry import Box
from ..layout.phrases import LIST_MARKER, join_lines
from ..numerals import is_figure
from ..sheet import Sheet, Word

# In points. One space stays inside a phrase, and two part it.
SIZE, LETTER, LINE = 10.0, 5.0, 12.0
TITLE_WORDS = 16
TITLE_LENGTH = 140

_PAGE_BREAK = re.compile(r"\f|^[ \t]*<PAGE>.*$", re.MULTILINE)
_EDGAR_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN|TEXT|DOCUMENT)>")
_RULE = re.compile(r"[-=_─═]{4,}|={3}")
_RULED_LINE = re.compile(r"[-=_─═+| ]*(?:[-_─═]{4}|={3})[-=_─═+| ]*")
_LEADER = re.compile(r"\.{3,}|(?: \.){3,}|\|")
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_SECTION = re.compile(r"(?i)(item|note|part) \w{1,4}\b")


def read_text(text: str) -> list[list[Block | Table]]:
    text = _EDGAR_TAG.sub(lambda tag: " " * len(tag[0]), re.sub(r"\r\n?", "\n", text))
    return [_page(page.split("\n")) for page in _PAGE_BREAK.split(text) if page.strip()]


def is_title(text: str) -> bool:
    """Whether a line that stands out is worded like a heading, not like a sentence or a note."""
    words = text.split()
    sentence = text.endswith((".", "。")) and len(words) > 6 and not _SECTION.match(text)
    short = len(words) <= TITLE_WORDS and len(text) <= TITLE_LENGTH
    aside = text[0] in "(（" and text[-1] in ")）"
    return short and not sentence and not aside and any(map(str.isalpha, text))


def _page(lines: list[str]) -> list[Block | Table]:
    chunks = [list(run) for filled, run in groupby(lines, lambda it: bool(it.strip())) if filled]
    gapped = [any(map(_has_columns, chunk)) for chunk in chunks]
    # A section label between blank lines belongs to the table around it.
    columnar = [
        gapped[n] or (0 < n < len(chunks) - 1 and gapped[n - 1] and gapped[n + 1] and not chunk[1:])
        for n, chunk in enumerate(chunks)
    ]
    pieces: list[Block | Table] = []
    for in_columns, run in groupby(zip(columnar, chunks, strict=True), lambda pair: pair[0]):
        if in_columns:
            pieces += _columns([line for _, chunk in run for line in (*chunk, "")])
        else:
            pieces += [block for _, chunk in run for block in _prose(chunk)]
    return pieces


def _has_columns(line: str) -> bool:
    """Typists leave two spaces after a full stop, so two count only before a figure."""
    first, *others = _GAP.split(_LEADER.sub("  ", line.strip().replace("\t", "   ")))
    if others[1:] or not LIST_MARKER.fullmatch(first):
        wide = re.search(r"[^\s.:;]( {3}| *\t)\s*\S|\|.*\|", line)
        return bool(others) and (bool(wide) or any(map(is_figure, others)))
    return False


def _prose(lines: list[str]) -> list[Block]:
    underlined = len(lines) == 2 and bool(_RULED_LINE.fullmatch(lines[1]))
    runs: list[list[str]] = []
    for line in lines:
        if not _RULED_LINE.fullmatch(line):
            words = line.split()
            ended = runs and (runs[-1][-1].endswith(tuple(".:;。：；")) or _is_item(runs[-1][0]))
            if not runs or (ended and _is_item(line)):
                runs.append([])
            runs[-1].append(" ".join(words))
    return [_block(join_lines(run), underlined) for run in runs]


def _is_item(line: str) -> bool:
    first, *rest = line.split()
    return bool(rest and LIST_MARKER.fullmatch(first))


def _block(text: str, underlined: bool = False) -> Block:
    if (underlined or text.isupper() or _SECTION.match(text)) and is_title(text):
        return Block("heading", text, level=1)
    return Block("list_item" if _is_item(text) else "paragraph", text)


def _columns(lines: list[str]) -> list[Block | Table]:
    from ..layout.page import read_sheet
    from ..tables.grid import Fragment

    tabbed = [n for n, line in enumerate(lines) if "\t" in line]
    if len(tabbed) > 1 and len({lines[n].count("\t") for n in tabbed}) == 1:
        first, last = tabbed[0], tabbed[-1] + 1
        return [*_page(lines[:first]), _tab_table(lines[first:last]), *_page(lines[last:])]
    return [
        item.table if isinstance(item, Fragment) else _block(item.text)
        for item in read_sheet(_typewritten(lines))
    ]


def _tab_table(lines: list[str]) -> Table:
    """Rows with equally many tabs were copied from a spreadsheet, and need not line up."""
    return Table(
        tuple(
            Cell(row, col, text.strip())
            for row, line in enumerate(filter(str.strip, lines))
            for col, text in enumerate(line.split("\t"))
            if text.strip()
        )
    )


def _typewritten(lines: list[str]) -> Sheet:
    def x(line: str, index: int) -> float:
        wide = 0 if line.isascii() else sum(east_asian_width(it) in "WF" for it in line[:index])
        return LETTER * (index + wide)

    words, rules, y = [], [], LINE
    for line in (line.expandtabs() for line in lines):
        if _RULED_LINE.fullmatch(line):
            rules += [
                Box(x(line, it.start()), y - 1, x(line, it.end()), y - 1)
                for it in _RULE.finditer(line)
            ]
            continue
        line = _LEADER.sub(lambda dots: " " * len(dots[0]), line)
        for word in re.finditer(r"\S+", line):
            words.append(
                Word(x(line, word.start()), y, x(line, word.end()), y + SIZE, word[0], SIZE)
            )
        y += LINE if line else LINE / 2
    return Sheet(1, max((word.x1 for word in words), default=0) + LINE, y + LINE, words, rules)
