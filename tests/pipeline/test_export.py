import csv
import io
import json
import subprocess
import sys
from dataclasses import replace
from datetime import date
from decimal import Decimal

import lxml.html
import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from crossfoot.pipeline.document import Block, Cell, Check, Document, Page, Period, Table
from crossfoot.pipeline.export import FORMATS, from_json, render, to_json, write
from crossfoot.pipeline.export.overlay import draw_overlay
from crossfoot.pipeline.geometry import Box
from crossfoot.vision.errors import CrossfootError

YEAR = Period(2024, date(2024, 12, 31), 12)


def figure(row, col, text, millions, label, page=1, **more):
    box = Box(100.0 * col, 20.0 * row, 100.0 * col + 40, 20.0 * row + 10)
    typed = {"value": Decimal(millions) * 10**6, "scale": 10**6, "unit": "currency"}
    meaning = {"currency": "USD", "period": YEAR, "row_path": (label,), "col_path": ("2024",)}
    return Cell(row, col, text, page=page, bbox=box, **typed, **meaning, **more)


def heads(row, page):
    return (
        Cell(row, 1, "Year ended", col_span=2, page=page, head=True),
        Cell(row + 1, 1, "2024", page=page, head=True),
        Cell(row + 1, 2, "Change", page=page, head=True),
    )


TABLE = Table(
    (
        *heads(0, 1),
        Cell(2, 0, "Sales", page=1),
        figure(2, 1, "$ 2,000.5", "2000.5", "Sales"),
        Cell(2, 2, "30.8%", page=1, value=Decimal("30.8"), unit="percent"),
        *heads(3, 2),
        Cell(5, 0, "成本", page=2),
        figure(5, 1, "(1,577)", -1577, "成本", 2, unsure=True),
        Cell(6, 0, "Profit", page=2),
        figure(6, 1, "400", 400, "Profit", 2),
    ),
    page=1,
    bbox=Box(0, 0, 300, 60),
    title="Income: a/b",
    unit_note="(in millions)",
    checks=(Check((6, 1), ((2, 1), (5, 1)), False, difference=Decimal("-23500000.0")),),
)
DOCUMENT = Document(
    "acme.pdf",
    (Page(1, 612, 792), Page(2, 612, 792, scanned=True)),
    (
        Block("running_head", "Acme 2024", 1),
        Block("heading", "Results", 1, Box(10, 100, 80, 112), level=2),
        Block("list_item", "• Sales rose", 1),
        Block("table", "", 1, TABLE.bbox, table=0),
        Block("table", "", 2, table=0),
    ),
    (TABLE,),
    company="Acme Corp",
    period=YEAR,
)
CODE = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "<script>alert(1)</script>",
    "![x](x.png)",
    "a | b",
    "{=1+1}",
    "<r><t>x</t></r>",
    "# 1 &amp; *2*",
    "1. one",
]


def holding(text, span=1):
    cells = (Cell(0, 0, text, col_span=span), Cell(1, 0, "x"), Cell(1, 1, "y"))
    blocks = (Block("paragraph", text), Block("table", "", table=0))
    return Document(text, blocks=blocks, tables=(Table(cells, title=text),))


def markdown_tree(document):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    html = parser.render(render(document, "md").decode())
    return lxml.html.fragment_fromstring(html, create_parent="body")


def csv_rows(document):
    return list(csv.reader(io.StringIO(render(document, "csv").decode("utf-8-sig"))))


def workbook(document, **options):
    return openpyxl.load_workbook(io.BytesIO(render(document, "xlsx")), **options)


def test_json_has_the_public_shape():
    content = json.loads(to_json(DOCUMENT))
    assert (content["format_version"], content["doc"]) == (1, "acme.pdf")
    table = content["tables"][0]
    assert (table["checks"][0]["total"], table["checks"][0]["parts"]) == ([6, 1], [[2, 1], [5, 1]])
    cell = table["cells"][-3]
    assert (cell["value"], cell["bbox"]) == (-1577000000, [100, 100, 140, 110])
    assert cell["period"] == {"fiscal_year": 2024, "end": "2024-12-31", "months": 12}


def test_json_loads_back_equal():
    loaded = from_json(to_json(DOCUMENT))
    assert loaded == DOCUMENT
    assert isinstance(loaded.tables[0].bbox, Box)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.decimals(-(10**30), 10**30, places=8), st.text())
def test_json_keeps_every_digit_and_letter(value, text):
    document = Document("a", tables=(Table((Cell(0, 0, text, value=value),)),))
    assert from_json(to_json(document)) == document


@pytest.mark.parametrize("data", [b"", b"[]", b'{"doc": "a"}', b'{"format_version": 99}'])
def test_foreign_json_is_refused(data):
    with pytest.raises(CrossfootError):
        from_json(data)


def test_markdown_has_each_block_and_the_table_once():
    tree = markdown_tree(DOCUMENT)
    assert [it.tag for it in tree] == ["p", "h2", "ul", "table"]
    assert tree.findtext("ul/li") == "Sales rose"
    assert tree.xpath("//th[@colspan=2]/text()") == ["Year ended"]
    assert "(1,577) (?)" in tree.xpath("//td/text()")


def test_a_plain_table_is_a_pipe_table():
    cells = (Cell(0, 1, "2024", head=True), Cell(1, 0, "Sales"), figure(1, 1, "7", 7, "Sales"))
    document = Document("a", blocks=(Block("table", "", table=0),), tables=(Table(cells),))
    assert render(document, "md") == b"|  | 2024 |\n| --- | ---: |\n| Sales | 7 |\n"


def test_html_marks_doubt_and_failing_totals():
    tree = lxml.html.fromstring(render(DOCUMENT, "html"))
    assert [it.text for it in tree.find_class("unsure")] == ["(1,577) (?)"]
    assert [it.text for it in tree.find_class("fails")] == ["400"]


def test_csv_has_plain_numbers_under_repeated_heads():
    assert csv_rows(DOCUMENT) == [
        ["Table 1, page 1", "Income: a/b", "(in millions)"],
        ["", "Year ended", "Year ended"],
        ["", "2024", "Change"],
        ["Sales", "2000.5", "30.8%"],
        ["成本", "'-1577 (?)", ""],
        ["Profit", "400", ""],
    ]


def test_csv_repeats_a_tall_label_but_not_a_tall_figure():
    tall = figure(0, 1, "7", 7, "North", row_span=2)
    cells = (Cell(0, 0, "North", row_span=2), tall, Cell(0, 2, "a"), Cell(1, 2, "b"))
    assert csv_rows(Document("a", tables=(Table(cells),)))[1:] == [
        ["North", "7", "a"],
        ["North", "", "b"],
    ]


def test_parquet_has_a_row_for_each_fact():
    facts = pq.read_table(io.BytesIO(render(DOCUMENT, "parquet"))).to_pylist()
    assert [fact["value"] for fact in facts] == [2000.5e6, 30.8, -1577e6, 400e6]
    wanted = {"label": "成本", "page": 2, "unsure": True, "period_end": YEAR.end, "months": 12}
    assert wanted.items() <= facts[2].items()


def test_excel_has_numbers_merged_heads_units_and_pages():
    sheet = workbook(DOCUMENT)["1 Income a b"]
    assert [str(it) for it in sheet.merged_cells.ranges] == ["B4:C4"]
    assert [it.value for it in sheet[6]] == ["Sales", 2000.5, 0.308, "USD millions; percent", 1]
    assert [it.value for it in sheet[7]] == ["成本", -1577, None, "USD millions", 2]
    assert "(?)" in sheet["B7"].number_format
    assert sheet["B7"].comment


def test_excel_checks_are_live_sums():
    assert workbook(DOCUMENT)["Checks"]["G4"].value == "='1 Income a b'!B6+'1 Income a b'!B7"
    row = [it.value for it in workbook(DOCUMENT, data_only=True)["Checks"][4]]
    assert row[1:] == ["B8", "Profit", "down", "FAILS", 400, 423.5, -23.5]


def test_a_frame_has_labels_stacked_heads_and_base_units():
    frame = TABLE.to_pandas()
    assert list(frame.index) == ["Sales", "成本", "Profit"]
    assert list(frame["Year ended", "2024"]) == [2000.5e6, -1577e6, 400e6]
    assert list(frame["unsure"]) == [False, True, False]


def test_a_frame_tells_repeated_labels_apart():
    cells = []
    for row, section in enumerate(["Sales", "Costs"]):
        number = replace(figure(row, 1, "1", 1, ""), row_path=(section, "Products"))
        cells += [Cell(row, 0, "Products"), number]
    assert list(Table(tuple(cells)).to_pandas().index) == ["Sales / Products", "Costs / Products"]


@pytest.mark.parametrize("text", CODE)
def test_text_never_becomes_code(text):
    for span in (1, 2):
        document = holding(text, span)
        for tree in (markdown_tree(document), lxml.html.fromstring(render(document, "html"))):
            assert tree.xpath("//p/text()") == [text]
            assert tree.xpath("//td/text()")[0] == text
            assert not tree.xpath("//script | //img | //a")
        fields = [field for row in csv_rows(document) for field in row]
        assert not any(field.startswith(tuple("=+-@")) for field in fields)
        book = workbook(document)
        assert book.worksheets[2]["A4"].value.strip() == text
        assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)


@pytest.mark.parametrize("format", FORMATS)
def test_a_document_without_content_is_written(format, tmp_path):
    write(Document("blank.pdf"), format, tmp_path / "new" / "blank")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["blank"]


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(CrossfootError, match="Cannot write"):
        write(DOCUMENT, "json", tmp_path / "taken")
    with pytest.raises(CrossfootError, match="docx"):
        write(DOCUMENT, "docx", tmp_path / "a.docx")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_text_formats_import_no_heavy_library():
    script = (
        "import sys; from crossfoot.pipeline.export import Document, render\n"
        "for format in ('json', 'md', 'csv', 'html'): render(Document('a'), format)\n"
        "print({'pandas', 'pyarrow', 'xlsxwriter', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_overlay_tints_a_failing_total_where_it_is_printed():
    blank = Image.new("L", (1224, 1584), 255)
    red, green, blue = draw_overlay(DOCUMENT, 2, blank).getpixel((240, 250))
    assert red > green + 25 and red > blue + 25
    assert draw_overlay(DOCUMENT, 1, blank).getpixel((240, 250)) == (255, 255, 255)
    with pytest.raises(CrossfootError, match="no page 3"):
        draw_overlay(DOCUMENT, 3, blank)
