"""Small PDFs, set by the tests that read them."""

import pymupdf

from crossfoot.pipeline import extract

SIZE = 9
PITCH = 13


def font_for(text, bold=False):
    return pymupdf.Font("hebo" if bold else "helv") if max(text) < "\u2500" else pymupdf.Font("cjk")


class Pages:
    """A PDF written from the top down. `y` is the next baseline."""

    def __init__(self, path):
        self.path, self.pdf = path, pymupdf.open()
        self.new_page()

    def new_page(self):
        self.page, self.y = self.pdf.new_page(width=612, height=792), 100
        return self

    def put(self, x, text, *, align="left", bold=False, size=SIZE, rise=0, **style):
        font = font_for(text, bold)
        width = font.text_length(text, size)
        x -= {"left": 0, "centre": width / 2, "right": width}[align]
        writer = pymupdf.TextWriter(self.page.rect)
        writer.append((x, self.y - rise), text, font=font, fontsize=size)
        writer.write_text(self.page, **style)
        return self

    def down(self, lines=1):
        self.y += lines * PITCH
        return self

    def line(self, text, x=60, **style):
        return self.put(x, text, **style).down()

    def row(self, label, *cells, edges=(330, 410, 490, 570), indent=0, bold=False):
        """A label, and cells set flush right."""
        if label:
            self.put(60 + indent * SIZE, label, bold=bold)
        for edge, text in zip(edges, cells, strict=False):
            if text:
                self.put(edge, text, align="right", bold=bold)
        return self.down()

    def rows(self, *rows):
        for row in rows:
            self.row(*row)
        return self

    def rule(self, x0, x1):
        """Under the last line."""
        self.page.draw_line((x0, self.y - PITCH + 3), (x1, self.y - PITCH + 3), width=0.3)
        return self

    def shade(self):
        """Behind the next line."""
        self.page.draw_rect((55, self.y - 10, 575, self.y + 3), color=None, fill=(0.8, 0.9, 1))
        return self

    def boxed(self, *rows, walls=(55, 250, 400, 550)):
        """Rows with every cell boxed in. A cell may hold several lines."""
        for row in rows:
            top, height = self.y, max(text.count("\n") for text in row) + 1
            for left, right, text in zip(walls, walls[1:], row, strict=False):
                self.page.draw_rect((left, top - 10, right, top - 10 + height * PITCH), width=0.3)
                self.y = top
                for line in filter(None, text.split("\n")):
                    self.line(line, left + 4)
            self.y = top + height * PITCH
        return self

    def save(self):
        self.pdf.subset_fonts()
        self.pdf.save(self.path, garbage=4)
        return self.path

    def read(self, **options):
        return extract(self.save(), **options)

    def table(self):
        (table,) = self.read().tables
        return table


def texts(table):
    rows = [[""] * table.shape[1] for _ in range(table.shape[0])]
    for cell in table.cells:
        rows[cell.row][cell.col] = cell.text
    return rows


def cell(table, text):
    (found,) = [cell for cell in table.cells if cell.text == text]
    return found
