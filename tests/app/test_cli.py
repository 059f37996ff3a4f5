import json
import subprocess
import sys

import pymupdf
import pytest

QUESTION = "What were total assets at the end of 2024?"
TOTAL_ASSETS = 434_496_000


@pytest.fixture(scope="module")
def library(crossfoot, tmp_path_factory, english_report, chinese_report):
    folder = tmp_path_factory.mktemp("library")
    added = crossfoot("add", english_report, chinese_report, "--library", folder)
    assert (added.returncode, added.stdout) == (0, ""), added.stderr
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_ask_with_a_file_cites_the_box_that_prints_the_figure(crossfoot, english_report, tmp_path):
    done = crossfoot("ask", QUESTION, english_report, "--json", "--library", tmp_path / "unused")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["status"], answer["value"]) == (0, "answered", TOTAL_ASSETS)
    (citation,) = answer["citations"]
    assert citation["doc"] == english_report.name
    with pymupdf.open(english_report) as pdf:
        printed = pdf[citation["page"] - 1].get_textbox(citation["bbox"])
    assert printed.split() == citation["quote"].split() == ["$", "434,496"]
    assert not (tmp_path / "unused").exists()


def test_ask_reads_a_picture_of_the_page(crossfoot, balance_sheet_png):
    answer = json.loads(crossfoot("ask", QUESTION, balance_sheet_png, "--json").stdout)
    assert answer["value"] == TOTAL_ASSETS
    assert "434,496" in answer["citations"][0]["quote"]


def test_a_file_of_questions_gets_a_line_each(crossfoot, library, chinese_report, tmp_path):
    asked = [
        ("Quillmere net sales in 2023", [], 441_650_000),
        ("How much did Quillmere spend on capex in FY24?", [], 38_902_000),
        ("How many employees did Quillmere have at the end of 2024?", [], 2015),
        ("翎泽仪器2024年的营业收入是多少？", [], 560_636_685.5),
        (QUESTION, [chinese_report.name], 503_976_495.5),
        (QUESTION, [], None),
        ("Quillmere net sales in 2025", [], None),
        ("Quillmere net sales growth in 2024", [], None),
        (QUESTION, ["unknown.pdf"], None),
    ]
    file = tmp_path / "questions.jsonl"
    lines = [{"id": at, "question": text, "docs": docs} for at, (text, docs, _) in enumerate(asked)]
    file.write_text("\n".join(map(json.dumps, lines)))
    done = crossfoot("ask", "--questions", file, "--scoped", "--library", library)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(it["id"], it["value"]) for it in answers] == list(enumerate(it[2] for it in asked))
    assert done.returncode == 1
    assert "unknown.pdf" in answers[-1]["error"]


def test_not_found_is_no_failure(crossfoot, library):
    done = crossfoot("ask", "Quillmere goodwill in 2024", "--library", library)
    assert (done.returncode, done.stdout[:10]) == (0, "Not found:")


def test_search_gives_pages_and_boxes(crossfoot, library, english_report):
    done = crossfoot("search", "dependence on one vendor", "-k", 1, "--json", "--library", library)
    (hit,) = json.loads(done.stdout)["hits"]
    assert (hit["doc"], hit["page"], len(hit["bbox"])) == (english_report.name, 1, 4)
    assert "single supplier" in hit["text"]


def test_add_list_and_remove(crossfoot, chinese_report, bad_files, tmp_path):
    def listed():
        return json.loads(crossfoot("list", "--json", "--library", tmp_path).stdout)

    done = crossfoot("add", bad_files["empty.pdf"][0], chinese_report, "--library", tmp_path)
    assert done.returncode == 1
    assert [(it["doc"], it["company"]) for it in listed()] == [
        (chinese_report.name, "翎泽仪器股份有限公司")
    ]
    assert crossfoot("remove", chinese_report.name, "--library", tmp_path).returncode == 0
    assert listed() == []
    assert crossfoot("remove", chinese_report.name, "--library", tmp_path).returncode == 1


def test_extract_writes_each_format_and_a_manifest(crossfoot, english_report, tmp_path):
    done = crossfoot("extract", english_report, "--out", tmp_path, "--format", "json,md")
    assert (done.returncode, done.stdout) == (0, "")
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".md", ".jsonl"}


def test_overlay_draws_a_page(crossfoot, english_report, tmp_path):
    crossfoot("overlay", english_report, "--page", 2, "--out", tmp_path / "page.png")
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("verb", [["add"], ["ask", QUESTION, "--json"]], ids=["add", "ask"])
def test_a_bad_file_gets_one_line_and_changes_nothing(crossfoot, library, bad_files, verb):
    before = contents(library)
    for name, (path, cause) in bad_files.items():
        done = crossfoot(*verb, path, "--library", library)
        (line,) = done.stderr.splitlines()
        assert (done.returncode, done.stdout) == (1, "")
        assert name in line and cause in line
    assert contents(library) == before


def test_an_unknown_model_gets_one_line(crossfoot, library, tmp_path):
    done = crossfoot("ask", QUESTION, "--library", library, "--model", tmp_path / "none")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


def test_the_real_model_explains_from_a_cited_paragraph(crossfoot, library):
    question = "Why did Quillmere's net sales rise in 2024?"
    answer = json.loads(crossfoot("ask", question, "--library", library, "--json").stdout)
    assert "ultrasonic" in answer["text"]
    assert "ultrasonic" in answer["citations"][0]["quote"]


def test_a_password_opens_a_locked_file(crossfoot, bad_files):
    done = crossfoot("ask", QUESTION, bad_files["locked.pdf"][0], "--password", "sesame")
    assert done.stdout.startswith("$434,496 thousand")


@pytest.mark.parametrize(
    "arguments",
    [
        ["ask"],
        ["ask", " "],
        ["search", "sales", "-k", "0"],
        ["search", "sales", "--questions", "questions.jsonl"],
        ["extract", "report.pdf", "--out", "out", "--format", "docx"],
    ],
    ids=" ".join,
)
def test_wrong_usage_exits_with_2(crossfoot, arguments):
    done = crossfoot(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr


def test_a_bad_line_of_questions_is_named(crossfoot, tmp_path):
    (tmp_path / "q.jsonl").write_text('{"question": "sales"}\nsales\n')
    done = crossfoot("search", "--questions", tmp_path / "q.jsonl")
    assert (done.returncode, done.stdout) == (1, "")
    assert "line 2" in done.stderr


def test_a_document_cannot_send_escape_sequences_to_the_terminal(crossfoot, tmp_path):
    (tmp_path / "note.txt").write_text("Lamps \x1b[2J are sold here.")
    crossfoot("add", tmp_path / "note.txt", "--library", tmp_path / "library")
    shown = crossfoot("search", "lamps", "--library", tmp_path / "library").stdout
    assert "Lamps" in shown and "\x1b" not in shown


def test_adding_and_searching_never_import_torch(english_report, tmp_path):
    script = (
        "import sys; from crossfoot.rag import Library; library = Library(sys.argv[1]);"
        "library.add(sys.argv[2]); assert library.search('sales');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path, english_report], check=True)
