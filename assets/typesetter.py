"""Just enough typesetting for the sample reports: prose, statements, a chart and a scan."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pymupdf
from PIL import Image, ImageFilter

MARGIN = 64
BODY = 10
ROW = 17
SHADE = (0.91, 0.94, 0.97)
BAR = (0.2, 0.38, 0.58)


@dataclass(frozen=True)
class Row:
    """A table row. One without figures is a section heading."""

    label: str
    figures: Sequence[str] = ()
    indent: int = 0
    total: bool = False


class Typesetter:
    """Sets one report from top to bottom. Chinese reports are A4, with ruled tables."""

    def __init__(self, running_head: str, *, chinese: bool = False) -> None:
        self.pdf = pymupdf.open()
        self.running_head = running_head
        self.chinese = chinese
        self.width, self.height = pymupdf.paper_size("a4" if chinese else "letter")
        self.right = self.width - MARGIN
        self.regular = pymupdf.Font("cjk" if chinese else "helv")
        self.bold = self.regular if chinese else pymupdf.Font("hebo")
        self.new_page()

    def new_page(self) -> None:
        self.page = self.pdf.new_page(width=self.width, height=self.height)
        self.y = 84.0
        if self.pdf.page_count > 1:
            self._text(MARGIN, 40, self.running_head, size=8)
            self._text(self.width / 2, self.height - 36, str(self.pdf.page_count), 0.5, size=8)

    def title(self, *lines: str) -> None:
        for index, line in enumerate(lines):
            self._text(self.width / 2, self.y, line, 0.5, size=12 if index else 20, bold=not index)
            self.y += 20 if index else 30
        self.y += 16

    def heading(self, text: str) -> None:
        self._text(MARGIN, self.y + 8, text, size=13, bold=True)
        self.y += 30

    def paragraph(self, text: str) -> None:
        line = ""
        for piece in re.findall(r"(?:[!-~]+|\S)[ ，。；、]?", text):
            if self.regular.text_length(line + piece, BODY) > self.right - MARGIN:
                self._text(MARGIN, self.y, line)
                self.y += 14
                line = ""
            line += piece
        self._text(MARGIN, self.y, line)
        self.y += 24

    def table(self, note: str, heads: Sequence[str], rows: Sequence[Row], over: str = "") -> None:
        """`heads` begins with the head of the labels; `over` spans the columns of figures."""
        pitch = 112 if self.chinese else 80
        edges = [self.right - pitch * n for n in reversed(range(len(heads)))]
        self._text(MARGIN, self.y - 6, note, size=9)
        self.y += 14
        if over:
            self._text((edges[0] + self.right) / 2 + 5, self.y, over, 0.5, bold=True)
            self._rule(edges[0] + 10, self.right)
            self.y += ROW
        for index, row in enumerate([Row(heads[0], heads[1:], total=True), *rows]):
            band = pymupdf.Rect(MARGIN, self.y - 12, self.right, self.y - 12 + ROW)
            if self.chinese:
                for x0, x1 in zip([MARGIN, *edges], edges, strict=False):
                    self.page.draw_rect((x0, band.y0, x1, band.y1), width=0.5)
            elif index % 2:
                self.page.draw_rect(band, color=None, fill=SHADE)
            self._text(MARGIN + 4 + 12 * row.indent, self.y, row.label, bold=row.total)
            for x0, x1, figure in zip(edges, edges[1:], row.figures, strict=False):
                self._figure(x0, x1, figure, row.total)
            self.y += ROW
        self.y += 20

    def bar_chart(self, caption: str, bars: dict[str, int]) -> None:
        base, tallest, pitch = self.y + 150, max(bars.values()), 96
        left = (self.width - pitch * len(bars)) / 2
        self.page.draw_line((left, base), (left + pitch * len(bars), base), width=0.8)
        self.page.draw_line((left, base), (left, self.y), width=0.8)
        for index, (label, value) in enumerate(bars.items()):
            middle, top = left + pitch * (index + 0.5), base - 130 * value / tallest
            self.page.draw_rect((middle - 24, top, middle + 24, base), color=None, fill=BAR)
            self._text(middle, top - 5, f"{value:,}", 0.5, size=9)
            self._text(middle, base + 13, label, 0.5, size=9)
        self._text(self.width / 2, base + 36, caption, 0.5, size=9, bold=True)
        self.y = base + 64

    def scan_page(self) -> None:
        """Replace the last page with a grey, slightly crooked picture of it."""
        pixels = self.page.get_pixmap(dpi=150, colorspace=pymupdf.csGRAY).pil_image()
        pixels = pixels.rotate(0.6, Image.Resampling.BICUBIC, fillcolor=255)
        jpeg = io.BytesIO()
        pixels.filter(ImageFilter.GaussianBlur(0.5)).save(jpeg, "JPEG", quality=55, optimize=True)
        self.pdf.delete_page(-1)
        self.page = self.pdf.new_page(width=self.width, height=self.height)
        self.page.insert_image(self.page.rect, stream=jpeg.getvalue())

    def save(self, path: Path) -> None:
        self.pdf.subset_fonts()
        self.pdf.save(path, garbage=4, clean=True, deflate=True, use_objstms=True, no_new_id=True)

    def _figure(self, x0: float, x1: float, figure: str, total: bool) -> None:
        """As in US filings, `$` stands at the cell's left edge and `)` hangs past the digits."""
        if figure.startswith("$"):
            self._text(x0 + 12, self.y, "$", bold=total)
        hang = self.regular.text_length(")", BODY) if figure.endswith(")") else 0
        self._text(x1 - 6 + hang, self.y, figure.removeprefix("$"), 1, bold=total)
        if total and not self.chinese:
            self._rule(x0 + 10, x1)

    def _rule(self, x0: float, x1: float) -> None:
        self.page.draw_line((x0, self.y + 4.5), (x1, self.y + 4.5), width=0.6)

    def _text(
        self, x: float, y: float, text: str, anchor: float = 0, size: int = BODY, bold: bool = False
    ) -> None:
        """`anchor` is the share of the text that lies left of `x`; `y` is the baseline."""
        font = self.bold if bold else self.regular
        writer = pymupdf.TextWriter(self.page.rect)
        start = (x - anchor * font.text_length(text, size), y)
        writer.append(start, text.rstrip(), font=font, fontsize=size)
        writer.write_text(self.page)
