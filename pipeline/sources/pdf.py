"""Opening and drawing PDF files. PyMuPDF is not thread-safe, so every call holds one lock."""

from __future__ import annotations

import threading
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import pymupdf
from pymupdf.mupdf import FzErrorBase

from ...vision.errors import CrossfootError
from ..geometry import Box
from ..sheet import Sheet
from .images import ImageFile
from .pdf_text import page_sheets
from .suffixes import IMAGE_SUFFIXES

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 6000  # pixels; a poster is drawn at a lower resolution than asked
TRAILER_BYTES = 4096  # a whole file has its end marker this near its end
LOCK = threading.RLock()
FAULTS = (RuntimeError, FzErrorBase)

pymupdf.TOOLS.mupdf_display_errors(False)  # they would go to standard output


class Pdf:
    """An open PDF. Pages count from 1."""

    def __init__(self, path: Path, password: str | None = None) -> None:
        self.name = path.name
        with path.open("rb") as file:
            if b"%PDF-" not in file.read(1024):
                raise CrossfootError(f"{self.name} is not a PDF file.")
            file.seek(max(0, path.stat().st_size - TRAILER_BYTES))
            ended = b"%%EOF" in file.read()
        damaged = CrossfootError(f"{self.name} is cut short or damaged: get a whole copy.")
        with LOCK:
            try:
                self._file = pymupdf.open(path, filetype="pdf")
            except FAULTS as error:
                raise damaged from error
            if self._file.needs_pass and not self._file.authenticate(password or ""):
                self._file.close()
                cause = "the password is wrong" if password else "it needs a password"
                raise CrossfootError(f"{self.name} is locked: {cause}.")
            self.page_count: int = self._file.page_count
            # MuPDF mends a truncated file silently, and the lost pages come back blank.
            if not self.page_count or (self._file.is_repaired and not ended):
                self._file.close()
                raise damaged

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with LOCK:
            self._file.close()
            pymupdf.TOOLS.store_shrink(100)
            pymupdf.TOOLS.reset_mupdf_warnings()
        if isinstance(error, FAULTS) and type(error) is not RuntimeError:
            raise CrossfootError(f"{self.name} is damaged: {error}") from error

    def size(self, number: int) -> tuple[float, float]:
        """Width and height in points, as displayed."""
        with LOCK:
            rect = self._file[number - 1].rect
            return rect.width, rect.height

    def sheets(self, number: int) -> list[Sheet]:
        """The page's text layer: one sheet, or more where a part of it is drawn sideways."""
        with LOCK:
            return page_sheets(self._file[number - 1], number)

    def model_tables(self, number: int) -> list[Box]:
        """Where PyMuPDF's layout model sees tables, on the page before its rotation."""
        with LOCK:
            found = _layout_model().predict(self._file[number - 1])
        return [Box(*map(float, box)) for *box, kind in found if kind == "table"]

    def image(self, number: int, dpi: float) -> Image:
        with LOCK:
            page = self._file[number - 1]
            zoom = min(dpi / 72, MAX_SIDE / max(page.rect.width, page.rect.height))
            return page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).pil_image()


@cache
def _layout_model() -> Any:
    from pymupdf.layout import DocumentLayoutAnalyzer

    return DocumentLayoutAnalyzer.get_model()


def open_pages(path: Path, password: str | None = None) -> Pdf | ImageFile:
    return ImageFile(path) if path.suffix.lower() in IMAGE_SUFFIXES else Pdf(path, password)


def render_page(
    path: str | Path, page: int, *, password: str | None = None, dpi: float = 110
) -> Image:
    """A page of a PDF or image file, as displayed."""
    with open_pages(Path(path), password) as file:
        if not 1 <= page <= file.page_count:
            raise CrossfootError(f"{file.name} has no page {page}: it has {file.page_count}.")
        return file.image(page, dpi)
