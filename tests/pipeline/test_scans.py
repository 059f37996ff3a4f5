"""OCR and the second reading, on a table that is drawn, turned and blurred here."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from crossfoot import vision
from crossfoot.pipeline.document import Cell, Table
from crossfoot.pipeline.geometry import Box
from crossfoot.pipeline.sheet import Sheet
from crossfoot.pipeline.sources.ocr import read_scan
from crossfoot.pipeline.sources.reread import reread

DPI = 200
ZOOM = DPI / 72
WIDTH, HEIGHT = 330, 150
ROWS = [
    ("Year ended", "2024", "2023"),
    ("Net sales", "1,500.10", "1,204.55"),
    ("Other income", "-264.27", "7"),
    ("Interest paid", "-", "(38.20)"),
    ("Total", "1,235.83", "1,173.35"),
]


def drawn():
    """The page, and the table as it is printed there."""
    image = Image.new("L", (round(WIDTH * ZOOM), round(HEIGHT * ZOOM)), 240)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(10 * ZOOM)
    pen.rectangle([edge * ZOOM for edge in (15, 39, 315, 55)], 205)
    pen.line([edge * ZOOM for edge in (160, 93, 315, 93)], 30, 2)
    cells = []
    for row, texts in enumerate(ROWS):
        for col, text in enumerate(texts):
            width, y = font.getlength(text) / ZOOM, 32 + 18 * row
            x = (20, 220 - width, 305 - width)[col]
            pen.text((x * ZOOM, y * ZOOM), text, 30, font, anchor="ls")
            cells.append(Cell(row, col, text, page=1, bbox=Box(x, y - 8, x + width, y + 2)))
    return image.filter(ImageFilter.GaussianBlur(0.6)), Table(tuple(cells), page=1)


PAGE, TABLE = drawn()


@pytest.mark.parametrize(("turns", "skew"), [(0, 0), (0, 2.5), (1, -1), (2, 0), (3, 1)])
def test_words_are_read_level_and_their_boxes_land_on_the_page(turns, skew):
    def displayed(image, paper):
        return image.rotate(skew, Image.Resampling.BICUBIC, fillcolor=paper).rotate(
            -90 * turns, expand=True
        )

    image = displayed(PAGE, 240)
    sheet = read_scan(image, 3, image.width / ZOOM, image.height / ZOOM)
    assert (sheet.number, sheet.turns, sheet.scanned) == (3, turns, True)
    assert [word.text for word in sheet.words] == " ".join(sum(ROWS, ())).split()
    assert len({word.y0 for word in sheet.words}) == len(ROWS)
    assert all(word.size == pytest.approx(10, abs=1) for word in sheet.words)
    assert [(round(rule.y0), round(rule.width, -1)) for rule in sheet.rules] in (
        [(y, width)] for y in (92, 93) for width in (150, 160)
    )

    mask = Image.new("L", PAGE.size)
    ImageDraw.Draw(mask).rectangle([edge * ZOOM for edge in TABLE.cells[-1].bbox], 255)
    last = sheet.words[-1]
    box = sheet.displayed(Box(last.x0, last.y0, last.x1, last.y1))
    assert box == pytest.approx([edge / ZOOM for edge in displayed(mask, 0).getbbox()], abs=2)


@pytest.mark.parametrize("size", [(800, 600), (1, 1), (2000, 3)])
def test_a_blank_page_has_no_words(size):
    assert read_scan(Image.new("RGB", size, "white"), 1, *size).words == []


def misread(changes):
    """The table as a worse OCR would give it; None drops a cell."""
    cells = (replace(it, text=changes.get(it.text, it.text)) for it in TABLE.cells)
    return replace(TABLE, cells=tuple(cell for cell in cells if cell.text))


@pytest.fixture
def reader_says(monkeypatch):
    def reader_says(rows, end="</otsl>"):
        reply = "".join("".join(f"<fcel>{text}" for text in row) + "<nl>" for row in rows)
        model = SimpleNamespace(stream=lambda *_, **__: iter(["<otsl>", reply, end]))
        monkeypatch.setattr(vision, "load_model", lambda _: model)

    return reader_says


def marked(table):
    return [cell.text for cell in table.cells if cell.unsure]


def test_the_real_reader_mends_supplies_and_doubts():
    table = reread(
        misread({"1,204.55": "1,2O4.55", "(38.20)": None, "-264.27": "264.27"}), PAGE, DPI
    )
    assert [it.text for it in table.cells] == [it.text.replace("-2", "2") for it in TABLE.cells]
    assert marked(table) == ["264.27"]


def test_agreement_changes_nothing_even_if_the_reader_shifts_rows(reader_says):
    labels = [row[0] for row in ROWS]
    reader_says([(label, *row[1:]) for label, row in zip(["", *labels], ROWS, strict=False)])
    assert reread(TABLE, PAGE, DPI) == TABLE


def test_a_different_digit_is_marked_and_not_replaced(reader_says):
    reader_says(ROWS)
    assert marked(reread(misread({"1,235.83": "1,285.83"}), PAGE, DPI)) == ["1,285.83"]


def test_the_column_decides_between_a_point_and_a_comma(reader_says):
    reader_says(ROWS)
    assert reread(misread({"(38.20)": "(38,20)"}), PAGE, DPI) == TABLE
    reader_says([[text.replace("38.", "38,") for text in row] for row in ROWS])
    assert reread(TABLE, PAGE, DPI) == TABLE


@pytest.mark.parametrize("turns", range(4))
def test_a_missed_figure_gets_the_box_of_its_ink(reader_says, turns):
    reader_says(ROWS)
    displayed = Sheet(1, WIDTH, HEIGHT, [], turns=turns).displayed
    cells = tuple(replace(it, bbox=displayed(it.bbox)) for it in misread({"7": None}).cells)
    table = reread(replace(TABLE, cells=cells), PAGE.rotate(-90 * turns, expand=True), DPI)
    found = table.cells[8]
    assert (found.row, found.col, found.text, found.unsure) == (2, 2, "7", False)
    assert displayed(TABLE.cells[8].bbox).holds(found.bbox)


def test_a_figure_without_ink_is_not_taken(reader_says):
    reader_says(ROWS)
    page = PAGE.copy()
    page.paste(240, [round(edge * ZOOM) for edge in TABLE.cells[8].bbox.padded(1)])
    assert reread(misread({"7": None}), page, DPI) == misread({"7": None})


def test_a_loop_or_nonsense_is_ignored(reader_says):
    table = misread({"1,235.83": "1,285.83"})
    reader_says(ROWS + ROWS[-1:] * 20, end="")
    assert reread(table, PAGE, DPI) == table
    reader_says([(row[0], "1,000", "2,000") for row in ROWS])
    assert reread(table, PAGE, DPI) == table


def test_a_point_among_commas_is_unsure_without_the_reader(reader_says):
    reader_says([])
    table = misread({"1,500.10": "1,500", "1,235.83": "1.235"})
    assert marked(reread(table, PAGE, DPI)) == ["1.235"]
