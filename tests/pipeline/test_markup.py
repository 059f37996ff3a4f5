import random

import pytest

from crossfoot.pipeline.numerals import parse
from crossfoot.pipeline.sources.markup import read_markup
from crossfoot.vision.errors import CrossfootError


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".html", encoding="utf-8"):
        path = tmp_path / f"file{suffix}"
        path.write_bytes(text.encode(encoding))
        return read_markup(path)

    return read


def rows(table):
    height, width = table.shape
    texts = {(cell.row, cell.col): cell.text for cell in table.cells}
    return [[texts.get((row, col), "") for col in range(width)] for row in range(height)]


def html_table(*lines):
    """Cells are parted by `|`, and `3:` before one is its colspan."""

    def td(cell):
        span, text = cell.split(":", 1) if cell[1:2] == ":" else (1, cell)
        return f'<td colspan="{span}">{text}</td>'

    return f"<table>{''.join('<tr>' + ''.join(map(td, it.split('|'))) for it in lines)}</table>"


def kinds(blocks):
    return [(block.kind, block.text) for block in blocks]


def test_signs_and_spacers_fold_into_the_columns_that_show(read):
    _, (table,) = read(
        html_table(
            "|||||||||",
            "||7:<b>Year ended</b>",
            "||3:2024|&#160;|3:2023",
            "Sales||$|1,500|||$|(1,234|)",
            "9:",
            "Costs||2:(70|)||2:—|",
            "Margin|||(3.5|)%|||12|%",
        )
    )
    assert rows(table) == [
        ["", "Year ended", ""],
        ["", "2024", "2023"],
        ["Sales", "$ 1,500", "$ (1,234)"],
        ["Costs", "(70)", "—"],
        ["Margin", "(3.5)%", "12%"],
    ]
    assert (table.cells[0].col_span, table.cells[0].bold, table.cells[0].head) == (2, True, False)


def test_sparse_figures_stay_under_their_own_heads(read):
    _, (table,) = read(html_table("|2:Stock|2:Earnings", "Issued||5||", "Income||||7", "Paid|||2|"))
    assert rows(table)[1:] == [["Issued", "5", ""], ["Income", "", "7"], ["Paid", "", "2"]]


def test_a_percent_head_and_a_small_negative_are_not_folded(read):
    _, (table,) = read(html_table("|2024|%", "Sales|5|(1)"))
    assert rows(table) == [["", "2024", "%"], ["Sales", "5", "(1)"]]


def test_indents_come_from_padding_spaces_and_empty_cells(read):
    _, (table,) = read(
        html_table(
            "2:Assets|1",
            '2:<div style="padding-left:30pt;text-indent:-10pt">Cash</div>|2',
            "2:&nbsp;&nbsp;&nbsp;&nbsp;Stock|3",
            "|Land|4",
        )
    )
    assert [cell.indent for cell in table.cells if cell.col == 0] == [0, 2, 1, 1]


def test_heads_spans_and_title_are_taken_from_the_markup(read):
    _, (table,) = read(
        "<table><caption>Sales</caption><tr><th rowspan=3>Region<th colspan=2>Year<tr>"
        "<tr><th>2024<th>2023<tr><th>North<td>5<td>6</table>"
    )
    assert rows(table) == [["Region", "Year", ""], ["", "2024", "2023"], ["North", "5", "6"]]
    assert [cell.head for cell in table.cells] == [True] * 4 + [False] * 3
    assert (table.title, table.cells[0].row_span) == ("Sales", 2)


@pytest.mark.parametrize(
    "mark",
    [
        "<sup>1</sup>",
        "<sup>(2)</sup>",
        "<sup>1, 2</sup>",
        "<sup>b</sup>",
        '<span style="position:relative;top:-3.5pt;font-size:6.5pt">3</span>',
        '<font style="vertical-align:super">(<b>4</b>)</font>',
        "|<sup>5</sup>",
    ],
)
def test_a_footnote_mark_does_not_change_a_figure(read, mark):
    _, (table,) = read(html_table(f"Sales|1,234{mark}", "Costs|5"))
    assert table.shape == (2, 2)
    numeral = parse(table.cells[1].text)
    assert (numeral.number, numeral.scale) == (1234, None)


def test_a_filing_has_headings_lists_pages_and_no_hidden_facts(read):
    blocks, tables = read(
        '<?xml version="1.0" encoding="ASCII"?><html><head><title>acme-2024</title></head><body>'
        "<ix:header><ix:hidden>0001234</ix:hidden></ix:header><div style='display: none'>x</div>"
        '<div><span style="font-weight:700;font-size:14pt">PART I</span></div>'
        "<div><font><b>Item 1.</b></font> <b>Busi</b><b>ness</b></div>"
        "<div>Sales were $<ix:nonFraction>5</ix:nonFraction><!-- c --> million.</div>"
        + html_table("|•|We make meters.")
        + '<div>1</div><hr style="page-break-after:always"/>'
        '<p style="page-break-before:always"><b>(In millions)</b></p>'
        f"<table><tr><td>{html_table('A|1', 'B|2')}</td></tr></table>"
        + html_table("(1)|Restated.", "(2)|Unaudited.")
        + "</body></html>"
    )
    assert [(it.kind, it.text, it.page, it.level) for it in blocks] == [
        ("heading", "PART I", 1, 1),
        ("heading", "Item 1. Business", 1, 2),
        ("paragraph", "Sales were $5 million.", 1, None),
        ("list_item", "• We make meters.", 1, None),
        ("running_head", "1", 1, None),
        ("paragraph", "(In millions)", 2, None),
        ("table", "", 2, None),
        ("footnote", "(1) Restated.", 2, None),
        ("footnote", "(2) Unaudited.", 2, None),
    ]
    assert {cell.page for cell in tables[0].cells} == {2}


def test_unclosed_tags_lose_no_text(read):
    blocks, _ = read("<font>a " * 1500 + "end</body></html><p>after")
    assert " ".join(block.text for block in blocks).split()[-2:] == ["end", "after"]
    with pytest.raises(CrossfootError, match="too deeply"):
        read("<font>a " * 5000)


def test_tag_soup_keeps_every_word_once_and_cells_apart(read):
    soup = random.Random(0)
    for _ in range(150):
        words, markup = [], "<table>"
        for _ in range(soup.randint(1, 6)):
            markup += "<tr>"
            for _ in range(soup.randint(0, 6)):
                markup += f"<td colspan={soup.choice('1112x0')} rowspan={soup.choice('11113')}>"
                if soup.random() < 0.6:
                    words.append(soup.choice(["w", ""]) + str(100 + len(words)))
                    markup += soup.choice(["", "<b>", "<div>", "<br>", "<p>"]) + words[-1]
                markup += "</td>"
        blocks, tables = read(markup)
        cells = [cell for table in tables for cell in table.cells]
        assert " ".join(it.text for it in blocks + cells).split() == words
        assert len({(cell.row, cell.col) for cell in cells}) == len(cells)
        assert all(cell.row_span > 0 and cell.col_span > 0 for cell in cells)


def test_markdown_has_headings_lists_and_tables(read):
    blocks, (table,) = read(
        "---\ntitle: x\n---\n## Results\nSales *rose*\nagain.\n\n3. one\n4. two\n\n- more\n\n"
        "| | 2024 |\n|-|-:|\n| Sales | $ (5) |\n",
        ".md",
    )
    assert kinds(blocks) == [
        ("heading", "Results"),
        ("paragraph", "Sales rose again."),
        ("list_item", "3. one"),
        ("list_item", "4. two"),
        ("list_item", "more"),
        ("table", ""),
    ]
    assert (blocks[0].level, blocks[0].page) == (2, None)
    assert rows(table) == [["", "2024"], ["Sales", "$ (5)"]]


TYPED = """\
RESULTS

Sales rose in 2024.  Costs fell
for a second year.
<PAGE>
<TABLE>
                              2024        2023
                           -------     -------
Net sales..............    $ 1,500     $ 1,200
Cost of sales..........       (900)       (800)

Other income                    --          15
                           -------     -------
Profit                     $   600     $   415
                           =======     =======
</TABLE>
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_plain_text_has_paragraphs_pages_and_aligned_tables(read, newline):
    blocks, (table,) = read(TYPED.replace("\n", newline), ".txt")
    assert kinds(blocks) == [
        ("heading", "RESULTS"),
        ("paragraph", "Sales rose in 2024. Costs fell for a second year."),
        ("table", ""),
    ]
    assert rows(table) == [
        ["", "2024", "2023"],
        ["Net sales", "$ 1,500", "$ 1,200"],
        ["Cost of sales", "(900)", "(800)"],
        ["Other income", "--", "15"],
        ["Profit", "$ 600", "$ 415"],
    ]
    assert {(cell.page, cell.bbox) for cell in table.cells} == {(2, None)}


def test_tabs_part_cells_however_they_line_up(read):
    _, (table,) = read("\t2024\t2023\nA very long label indeed\t\t2\nB\t3\t4\n", ".txt")
    assert rows(table) == [["", "2024", "2023"], ["A very long label indeed", "", "2"], list("B34")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("公司本年度营业收入为五百万元，比上年同期有所增长。", "utf-8"),
        ("公司本年度营业收入为五百万元，比上年同期有所增长。", "gb18030"),
        ("The company’s sales were £5 million — up on the year.", "utf-8"),
        ("The company’s sales were £5 million — up on the year.", "utf-8-sig"),
        ("The company’s sales were £5 million — up on the year.", "utf-16"),
        ("The company’s sales were £5 million — up on the year.", "cp1252"),
    ],
)
@pytest.mark.parametrize("suffix", [".html", ".md", ".txt"])
def test_common_encodings_read_alike(read, text, encoding, suffix):
    assert kinds(read(text, suffix, encoding)[0]) == [("paragraph", text)]


@pytest.mark.parametrize(("text", "cause"), [(" \n", "empty"), ("PK\3\4\0\0\1\0\0", "not a text")])
def test_what_is_not_text_is_refused_by_name(read, text, cause):
    with pytest.raises(CrossfootError, match=rf"file\.html is {cause}"):
        read(text)
