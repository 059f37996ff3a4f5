import subprocess
import sys

import pymupdf
import pytest

from crossfoot.pipeline import extract
from crossfoot.vision.errors import CrossfootError

FILLER = "words that fill the measure of this column and run"


def test_columns_are_read_one_after_the_other(pdf):
    pdf.line(
        "A title that runs across the whole of the page, over both of its columns", size=14
    ).down()
    for number in range(6):
        pdf.put(60, f"left{number} {FILLER}").line(f"right{number} {FILLER}", 320)
    title, left, right = pdf.read().blocks
    assert title.kind == "heading"
    assert [w for w in left.text.split() if w[-1].isdigit()] == [f"left{n}" for n in range(6)]
    assert right.text.startswith("right0")


def test_blocks_have_their_roles(pdf):
    for number in range(1, 4):
        pdf.y = 40
        pdf.line("Acme annual report").down(4)
        pdf.line("Review", bold=True, size=16).down().line("Sales", bold=True, size=12).down()
        pdf.line(f"The {FILLER} on and").line(f"on, with {FILLER}.").down()
        pdf.line("• pumps for mines").line("• valves for ships").down()
        pdf.page.insert_image(
            (60, pdf.y, 260, pdf.y + 100), pixmap=pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 4))
        )
        pdf.down(9).line("Figure 1. The new plant").down(10).line("(1) Before returns.", size=7)
        pdf.y = 760
        pdf.line(str(number), 300).new_page()
    blocks = [(b.kind, b.level) for b in pdf.read().blocks if b.page == 2]
    assert blocks == [
        ("running_head", None),
        ("heading", 1),
        ("heading", 2),
        ("paragraph", None),
        ("list_item", None),
        ("list_item", None),
        ("figure", None),
        ("caption", None),
        ("footnote", None),
        ("running_head", None),
    ]


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("gone.pdf", None, "does not exist"),
        ("empty.pdf", lambda data: b"", "is empty"),
        ("cut.pdf", lambda data: data[: len(data) * 9 // 10], "cut short"),
        ("page.pdf", lambda data: b"<html></html>", "not a PDF"),
        ("photo.png", lambda data: data, "not a readable image"),
        ("report.docx", lambda data: data, ".docx files are not supported"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(pdf, tmp_path, name, damage, cause):
    whole = pdf.line("Sales rose.").save().read_bytes()
    if damage:
        (tmp_path / name).write_bytes(damage(whole))
    with pytest.raises(CrossfootError, match=f"{name}.*{cause}"):
        extract(tmp_path / name)


def test_lines_of_no_width_do_not_displace_the_others(pdf):
    pdf.line("first")
    content = pdf.page.get_contents()[-1]
    pdf.page.insert_font("helv")
    steps = "".join(f"0 -7 Td 0 Tz ( ) Tj 0 -7 Td 100 Tz (line {n}) Tj " for n in range(4))
    pdf.pdf.update_stream(content, f"BT /helv 10 Tf 60 700 Td {steps} ET".encode())
    assert " ".join(block.text for block in pdf.read().blocks) == "line 0 line 1 line 2 line 3"


def test_mac_codes_in_the_text_layer_are_mended(pdf):
    (block,) = pdf.line("The groupÕs proÞt and cash ßow").read().blocks
    assert block.text == "The group’s profit and cash flow"


def test_a_locked_file_needs_its_password(pdf):
    pdf.line("Sales rose.").pdf.save(
        pdf.path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open"
    )
    for password, cause in ((None, "needs a password"), ("shut", "password is wrong")):
        with pytest.raises(CrossfootError, match=cause):
            extract(pdf.path, password=password)
    assert extract(pdf.path, password="open").blocks[0].text == "Sales rose."


def test_a_born_digital_file_loads_no_model_library(pdf):
    path = pdf.rows(["", "2024"], ["Sales", "1,200"], ["Costs", "700"]).save()
    code = (
        "import sys; from crossfoot.pipeline import extract;"
        "print(len(extract(sys.argv[1]).tables), {'torch', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "1 set()\n"
