import random
from collections import Counter

import pymupdf
import pytest
from typeset import Pages, cell, texts

from crossfoot.pipeline import extract

ROWS = [["Revenue", "1,200", "1,100"], ["Costs", "700", "650"], ["Profit", "500", "450"]]
HEAD = ["", "2024", "2023"]


@pytest.mark.parametrize("shaded", [False, True])
def test_aligned_figures_without_rules_are_one_table(pdf, shaded):
    for index, row in enumerate(ROWS):
        (pdf.shade() if shaded and index % 2 == 0 else pdf).row(*row)
    assert texts(pdf.table()) == ROWS


def test_lists_contents_and_columns_of_prose_are_no_tables(pdf):
    for number in range(1, 5):
        pdf.put(60, f"{number}.").line(f"Sales rose in region {number} by 12", 90)
    pdf.down(4).rows(["Business", "3"], ["Risk factors", "9"], ["Properties", "21"]).down(4)
    for _ in range(5):
        pdf.put(60, "the company sold more of its pumps in the year and")
        pdf.line("while costs of steel and of freight kept on rising", 320)
    assert pdf.read().tables == ()


def test_detached_signs_join_their_figure(pdf):
    pdf.row(*HEAD)
    pdf.put(275, "$").put(333, ")").put(355, "$").row("Loss", "(1,234", "900")
    pdf.put(336, "%").put(416, "%").row("Margin", "12.5", "11.0")
    assert texts(pdf.table())[1:] == [
        ["Loss", "$ (1,234)", "$ 900"],
        ["Margin", "12.5 %", "11.0 %"],
    ]


@pytest.mark.parametrize("space", [" ", "     ", " ........ ", " . . . . . . "])
def test_a_row_drawn_as_one_string_is_three_cells(pdf, space):
    rows = [["Alpha", "1,200", "1,100"], ["Alpha", "2,700", "1,650"], ["Alpha", "3,500", "4,450"]]
    for row in rows:
        pdf.line(space.join(row))
    assert texts(pdf.table()) == rows


def test_a_wrapped_label_is_one_row_and_tight_rows_stay_two(pdf):
    pdf.row(*HEAD).row("Proceeds from the sale of property and").row("equipment", "15", "12")
    pdf.row("Wages", "3960", "3100").down(-0.3).row("Rent", "704", "650")
    assert texts(pdf.table())[1:] == [
        ["Proceeds from the sale of property and equipment", "15", "12"],
        ["Wages", "3960", "3100"],
        ["Rent", "704", "650"],
    ]


def test_figures_among_blank_cells_keep_their_heads(pdf):
    pdf.row("", "Capital", "Reserves", "Earnings", "Total")
    pdf.rows(
        ["Opening", "10", "20", "30", "60"],
        ["Profit", "", "", "7", "7"],
        ["Issue", "5", "", "", "5"],
        ["Hedges", "", "(3)", "", "(3)"],
    )
    placed = {(c.row_path[-1], c.col_path[-1]) for c in pdf.table().cells if c.row > 1 and c.value}
    assert placed - {(row, "Total") for row in ("Profit", "Issue", "Hedges")} == {
        ("Profit", "Earnings"),
        ("Issue", "Capital"),
        ("Hedges", "Reserves"),
    }


@pytest.mark.parametrize("ruled", [False, True])
def test_spanning_heads_give_four_periods(pdf, ruled):
    pdf.put(360, "Three months ended June 30,", align="centre")
    pdf.put(520, "Nine months ended June 30,", align="centre").down()
    if ruled:
        pdf.rule(290, 415).rule(450, 575)
    table = pdf.rows(
        ["", "2024", "2023", "2024", "2023"],
        ["Sales", "11", "12", "31", "32"],
        ["Costs", "5", "6", "17", "18"],
    ).table()
    assert [c.col_span for c in table.cells if c.row == 0] == [2, 2]
    periods = [cell(table, text).period for text in ("11", "12", "31", "32")]
    assert [(p.fiscal_year, p.months) for p in periods] == [
        (2024, 3),
        (2023, 3),
        (2024, 9),
        (2023, 9),
    ]


def test_a_hanging_per_cent_sign_or_a_long_heading_does_not_end_a_table(pdf):
    pdf.rows(HEAD, *ROWS).row("Margins of the businesses consist of the following:")
    pdf.put(334, "%").put(414, "%").row("Gross", "41.7", "40.9")
    assert cell(pdf.table(), "41.7 %").period.fiscal_year == 2024


@pytest.mark.parametrize(
    ("x", "between"),
    [
        (170, "(In millions, except percentages)"),
        (60, "Amounts recognised in the balance sheet for all of the plans of the group, at cost:"),
    ],
)
def test_a_wide_line_under_the_head_does_not_cut_it_off(pdf, x, between):
    table = pdf.row(*HEAD).line(between, x).rows(*ROWS).table()
    assert cell(table, "650").period.fiscal_year == 2023


def test_a_figure_that_touches_the_next_currency_sign_is_parted_from_it(pdf):
    pdf.row(*HEAD).put(290, "$").put(330, "(1,091)", align="right").put(330, "$").row(
        "Loss", "", "574"
    )
    assert texts(pdf.row("Tax", "15", "12").table())[1] == ["Loss", "$ (1,091)", "$ 574"]


def test_one_table_runs_over_three_pages(pdf):
    pdf.line("Sales by product").down(45).row("Product", "2024", "2023").new_page()
    pdf.rows(["Pumps", "1,200", "1,100"], ["Valves", "700", "650"]).new_page()
    table = pdf.rows(["Seals", "", "90"], ["Hoses", "", "80"]).table()
    assert texts(table) == [
        ["Product", "2024", "2023"],
        ["Pumps", "1,200", "1,100"],
        ["Valves", "700", "650"],
        ["Seals", "", "90"],
        ["Hoses", "", "80"],
    ]
    assert [cell(table, text).page for text in ("2024", "700", "80")] == [1, 2, 3]
    assert cell(table, "80").period.fiscal_year == 2023


def test_repeated_heads_stay_marked_and_other_heads_start_a_new_table(pdf):
    head = ["项目", "2024年", "2023年"]
    pdf.boxed(head, ["现金", "1,200.00", "1,100.00"]).new_page()
    pdf.boxed(head, ["存货", "700.00", "650.00"]).new_page()
    first, second = pdf.boxed(["项目", "数量", "单价"], ["钢材", "30", "2.50"]).read().tables
    assert [(c.page, c.head) for c in first.cells if c.col == 0] == [
        (1, True),
        (1, False),
        (2, True),
        (2, False),
    ]
    assert second.page == 3


@pytest.mark.parametrize("framed", [slice(0, 1), slice(1, 4), slice(3, 4)])
def test_a_frame_round_a_part_of_a_table_does_not_split_it(pdf, framed):
    rows = [["Item", "2024", "2023"], *ROWS]
    for row in rows:
        if row in rows[framed]:
            pdf.boxed(row)
        else:
            pdf.put(254, row[1]).put(404, row[2]).line(row[0], 59)
    assert texts(pdf.table()) == rows


def test_a_figure_wrapped_in_its_box_is_one_figure(pdf):
    table = pdf.boxed(["Item", "2024", "2023"], ["Capital", "1,234,567,8\n90.12", "5.00"]).table()
    assert str(cell(table, "1,234,567,890.12").value) == "1234567890.12"


def test_footing_decides_between_the_rules_and_the_alignment(pdf):
    items = [
        [f"Item {name}", str(value), str(value + 7)]
        for name, value in zip("ABCDEFGHIJ", range(1103, 9999, 811), strict=False)
    ]
    totals = [str(sum(int(row[col]) for row in items)) for col in (1, 2)]
    unruled = ["\n".join(pair) for pair in zip(*items[-2:], strict=True)]
    table = pdf.boxed(["Item", "2024", "2023"], *items[:-2], unruled, ["Total", *totals]).table()
    assert texts(table)[1:-1] == items
    assert [check.holds for check in table.checks] == [True, True]


def test_a_wide_table_under_two_columns_keeps_its_head(pdf):
    for _ in range(6):
        pdf.put(60, "the company sold more of its pumps in the year and")
        pdf.line("while costs of steel and of freight kept on rising", 320)
    edges = (480, 550)
    pdf.down(2).row(*HEAD, edges=edges).down()
    for row in ROWS:
        pdf.row(*row, edges=edges)
    assert texts(pdf.table()) == [HEAD, *ROWS]


def test_tables_side_by_side_keep_their_own_labels(pdf):
    for left, right in zip(
        [["", "2024"], ["Pumps", "120"], ["Valves", "70"], ["Seals", "10"], ["Total", "200"]],
        [["", "2024"], ["Wages", "31"], ["Rent", "12"], ["Total costs", "43"], ["Tax", "9"]],
        strict=True,
    ):
        if right[0]:
            pdf.put(340, right[0])
        pdf.row(*left, right[1], edges=(280, 560))
    left, right = pdf.read().tables
    assert (cell(left, "70").row_path, cell(right, "12").row_path) == (("Valves",), ("Rent",))


def test_the_labels_of_a_bar_chart_are_a_figure(pdf):
    for x, height in zip(range(100, 500, 100), (60, 90, 75, 120), strict=True):
        pdf.page.draw_rect((x, 300 - height, x + 40, 300), color=None, fill=(0.2, 0.3, 0.6))
        for pdf.y, text in ((296 - height, str(height)), (280, "30"), (312, str(2020 + x // 100))):
            pdf.put(x + 20, text, align="centre")
    document = pdf.read()
    assert document.tables == ()
    (figure,) = document.blocks
    assert figure.kind == "figure" and {"120", "2024"} <= set(figure.text.split())


def test_shaded_cells_of_uneven_widths_are_no_bar_chart(pdf):
    rows = [[f"Item {n}", f"{n},200", f"{n},100"] for n in range(1, 7)]
    for index, row in enumerate(rows):
        for x0, x1 in ((255, 275 + 12 * index), (275 + 12 * index, 420), (55, 255)):
            pdf.page.draw_rect((x0, pdf.y - 10, x1, pdf.y + 3), color=None, fill=(0.8, 0.9, 1))
        pdf.row(*row)
    assert texts(pdf.table()) == rows


def test_the_layout_model_finds_a_captioned_table_of_words(pdf):
    pdf.line(
        "The group's plants make the products below, and are all owned outright by the group."
    ).down()
    pdf.line("Table 1. Plants and their products", bold=True).down(0.5)
    rows = [
        ["Plant", "Product"],
        ["Leeds", "Pumps"],
        ["Lyon", "Valves"],
        ["Graz", "Seals"],
        ["Turin", "Hoses"],
        ["Ghent", "Filters"],
    ]
    for index, (plant, product) in enumerate(rows):
        pdf.put(260, product, bold=not index).line(plant, bold=not index).down(0.3)
    assert texts(pdf.table()) == rows


def test_every_word_of_a_dense_page_is_in_the_output_once(pdf):
    chance = random.Random(7)
    pdf.y = 40
    pdf.line("Shipments by depot and week").row(
        "Depot", *[f"W{n}" for n in range(8)], edges=range(200, 600, 50)
    )
    for row in range(50):
        cells = [f"{chance.randrange(10**5):,}" if chance.random() < 0.9 else "" for _ in range(8)]
        pdf.row(f"Depot {row}", *cells, edges=range(200, 600, 50))
    document = pdf.line("Weeks begin on Monday.").read()
    found = [b.text for b in document.blocks] + [c.text for t in document.tables for c in t.cells]
    assert Counter(" ".join(found).split()) == Counter(pdf.pdf[0].get_text().split())


def test_doubled_and_hidden_text_is_read_once_or_not_at_all(pdf):
    pdf.put(60, "secret", render_mode=3).put(200, "white", color=(1, 1, 1)).line(
        "Results", bold=True
    )
    pdf.row(*HEAD).put(330.3, "400", align="right").rows(
        ["Sales", "400", "300"], ["Costs", "9", "8"]
    )
    document = pdf.read()
    assert texts(document.tables[0])[1] == ["Sales", "400", "300"]
    assert [block.text for block in document.blocks if block.text] == ["Results"]


@pytest.mark.parametrize(("drawn", "shown"), [(0, 90), (0, 180), (90, 0), (270, 0), (90, 90)])
def test_a_turned_table_is_upright_with_boxes_as_displayed(pdf, tmp_path, drawn, shown):
    pdf.rows(HEAD, *ROWS).save()
    turned = pymupdf.open()
    page = turned.new_page(width=792, height=792)
    page.show_pdf_page(page.rect, pdf.pdf, rotate=drawn)
    page.set_rotation(shown)
    turned.save(tmp_path / "turned.pdf")
    (table,) = extract(tmp_path / "turned.pdf").tables
    assert texts(table) == [HEAD, *ROWS]
    (printed,) = page.search_for("1,200")
    assert cell(table, "1,200").bbox.holds(printed * page.rotation_matrix)


def test_a_page_of_65000_rectangles_keeps_its_table(pdf):
    pdf.rows(HEAD, *ROWS)
    specks = "".join(f"{50 + n % 250 * 2} {50 + n // 250 * 2} 1 1 re f\n" for n in range(65_000))
    last = pdf.page.get_contents()[-1]
    pdf.pdf.update_stream(last, pdf.pdf.xref_stream(last) + specks.encode())
    assert texts(pdf.table()) == [HEAD, *ROWS]


def test_workers_give_the_same_document(tmp_path):
    pdf = Pages(tmp_path / "long.pdf")
    for number in range(30):
        pdf.line(f"Segment {number} had these results in the year.").down().rows(
            HEAD, *ROWS
        ).new_page()
    done = []
    shared = pdf.read(workers=2, progress=lambda *pages: done.append(pages))
    assert shared == extract(pdf.path)
    assert done[-1] == (31, 31)
