"""A second reading of a scanned table, by the reader model.

The reader never decides structure: its cells are only lined up, in reading order, with those from
OCR. It may mend a figure that OCR garbled, and supply one that OCR missed if there is ink at that
place. Where the two read different figures, OCR's stays and is marked unsure.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from PIL import Image

from ... import vision
from ..document import Cell, Table
from ..numerals import is_amount, is_figure, parse
from .table_scan import TableScan

PROMPT = "Convert table to OTSL."
BAND_ROWS = 24  # the reader loses its place in longer tables
LEAST_AGREEMENT = 0.5  # a reading that shares fewer figures than this with OCR is nonsense
ALIKE = 0.6  # two readings of one figure share at least this much of their text
_POINTED_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}\)?")
_LOOKALIKES = str.maketrans("OoIl|SBZ", "00111582")


def reread(table: Table, page_image: Image.Image, dpi: float) -> Table:
    """The table with its figures checked against the image of its page, drawn at `dpi`."""
    if not any(is_amount(cell.text) for cell in table.cells):
        return table
    scan = TableScan(table, page_image, dpi)
    cells = {(cell.row, cell.col): cell for cell in table.cells}
    rows = table.shape[0]
    step = math.ceil(rows / math.ceil(rows / BAND_ROWS))
    for first in range(0, rows, step):
        band = [cell for cell in table.cells if first <= cell.row < first + step]
        if any(is_amount(cell.text) for cell in band):
            changes = _changes(band, _read(band, scan, table.shape[1]), scan)
            cells |= {(cell.row, cell.col): cell for cell in changes}
    return replace(table, cells=tuple(cells[slot] for slot in sorted(cells)))


def _read(band: list[Cell], scan: TableScan, width: int) -> list[str]:
    """The texts that the reader sees, in order; none if it did not come to an end."""
    draft = _otsl(band, width)
    reply, most_rows = "", 1.5 * draft.count("<nl>") + 3
    for piece in vision.load_model("reader").stream(
        PROMPT, images=[scan.crop(band)], max_tokens=len(draft) + 64, draft=draft
    ):
        reply += piece
        if reply.count("<nl>") > most_rows:  # it is looping
            break
    if "</otsl>" not in reply:
        return []
    texts = []
    for text in re.split(r"</?\w+>", reply):
        parts = re.sub(r"[$%]", " ", text).split()
        fused = len(parts) > 1 and not is_figure(text.strip()) and all(map(is_figure, parts))
        texts += parts if fused else [text.strip()]
    return [text for text in texts if _key(text)]


def _otsl(band: list[Cell], width: int) -> str:
    """What the reader would write if OCR were right."""
    rows = {cell.row: ["<ecel>"] * width for cell in band}
    for cell in band:
        text = re.sub(r"^\$ ", "$", cell.text)
        spanned = ["<lcel>"] * (cell.col_span - 1)
        rows[cell.row][cell.col : cell.col + cell.col_span] = [f"<fcel>{text}", *spanned]
    body = "".join("".join(row) + "<nl>" for row in rows.values())
    return f"<otsl><loc_0><loc_0><loc_500><loc_500>{body}</otsl>"


def _key(text: str) -> str:
    """What two readings must share to agree; nothing for a dash or a lone sign."""
    if numeral := parse(text) or parse(text, ","):
        return f"={numeral.number} {_ending(text)}" if re.search(r"\d", text) else ""
    text = unicodedata.normalize("NFKC", text).casefold()
    return "".join(text.split()) if re.search(r"\w", text) else ""


def _changes(band: list[Cell], texts: list[str], scan: TableScan) -> Iterator[Cell]:
    """Cells to put in place of OCR's. Of two for one slot, the later counts."""
    cells = [cell for cell in band if _key(cell.text)]
    ours, theirs = [_key(cell.text) for cell in cells], [_key(text) for text in texts]
    figures = Counter(key for key in ours if key[0] == "=")
    for cell in cells:  # a comma that has lost its tail makes a figure a thousand times too small
        if _POINTED_THOUSANDS.fullmatch(cell.text) and ",000" in _endings(cell, band):
            yield replace(cell, unsure=True)
    if not texts or (figures & Counter(theirs)).total() < LEAST_AGREEMENT * figures.total():
        return
    # A figure that both have is no dispute, wherever the reader put it.
    only_ours, only_theirs = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
    for _, i0, i1, j0, j1 in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        offered = [it for it in texts[j0:j1] if _key(it) in only_theirs and _key(it)[0] == "="]
        disputed = [it for it in cells[i0:i1] if _key(it.text) in only_ours and _in_figures(it)]
        one_for_one = len(disputed) == len(offered)
        for cell in disputed:
            rival = offered[0] if one_for_one else _most_alike(cell.text, offered)
            if rival is not None:
                offered.remove(rival)
                yield _settled(cell, rival, band)
        if offered:
            start = (cells[i0 - 1].row, cells[i0 - 1].col) if i0 else (band[0].row, 0)
            stop = (cells[i1].row, cells[i1].col) if i1 < len(cells) else (band[-1].row + 1, 0)
            yield from _missed(offered, list(scan.inked_slots(start, stop)))


def _in_figures(cell: Cell) -> bool:
    """Whether a cell is a figure, or a figure with a letter or two misread."""
    text = cell.text
    return is_figure(text) or (
        cell.col > 0 and sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))
    )


def _likeness(a: str, b: str) -> float:
    return SequenceMatcher(None, re.sub(r"[\s$]", "", a), re.sub(r"[\s$]", "", b)).ratio()


def _most_alike(text: str, offered: list[str]) -> str | None:
    alike = [it for it in offered if _likeness(text, it) >= ALIKE]
    return max(alike, key=lambda it: _likeness(text, it), default=None)


def _settled(cell: Cell, rival: str, band: list[Cell]) -> Cell:
    """A garbled figure is replaced, and is sure if its digits and sign were already the same.

    Where one reading has a point and the other a comma, the rest of the column decides.
    """
    ours, theirs = (
        (re.sub(r"\D", "", text.translate(_LOOKALIKES)), bool(re.search(r"[-−()]", text)))
        for text in (cell.text, rival)
    )
    if not is_figure(cell.text) and _likeness(cell.text, rival) >= ALIKE:
        return replace(cell, text=rival, unsure=ours != theirs)
    if ours == theirs:
        endings = _endings(cell, band)
        if (_ending(cell.text) in endings) != (_ending(rival) in endings):
            return replace(cell, text=rival) if _ending(rival) in endings else cell
    return replace(cell, unsure=True)


def _endings(cell: Cell, band: list[Cell]) -> set[str]:
    """How the other figures in a cell's column end."""
    column = (it.text for it in band if it.col == cell.col and it != cell and is_amount(it.text))
    return set(filter(None, map(_ending, column)))


def _ending(text: str) -> str | None:
    """A figure's last separator, with a 0 for each digit after it."""
    groups = re.findall(r"[.,]\d+", text)
    return re.sub(r"\d", "0", groups[-1]) if groups else None


def _missed(offered: list[str], inked: list[Cell]) -> Iterator[Cell]:
    """Figures that only the reader saw, if just as many empty slots at that place hold ink."""
    if len(inked) == len(offered):
        for text, cell in zip(offered, inked, strict=True):
            yield replace(cell, text=text, unsure=_key(cell.text) != _key(text))
