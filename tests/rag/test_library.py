import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crossfoot.rag import Library, embedding, store
from crossfoot.vision.errors import CrossfootError

PROSE = "Most of our lamps are assembled by workers in a factory on the shore of the lake."


@pytest.fixture
def report(build):
    def make(year=2022, sales=10, prose=PROSE):
        income = build.table("Income", [build.year(year)], {"Net sales": (sales,)})
        return build.report("Harbor Lantern Company", year, prose, income)

    return make


def names(library):
    return [filing.doc for filing in library.filings()]


def test_reading_an_absent_library_creates_nothing(tmp_path):
    library = Library(tmp_path / "none")
    assert (library.filings(), library.search("sales")) == ([], [])
    assert library.ask("What were sales?").status == "not_found"
    assert not library.directory.exists()


def test_a_library_keeps_its_own_copy_and_can_be_moved(shelve, report, tmp_path):
    file = tmp_path / "report.pdf"
    library = shelve(report(), path=file)
    content = file.read_bytes()
    file.unlink()
    moved = Library(shutil.move(library.directory, tmp_path / "moved"))
    assert moved.original(moved.find("report.pdf")).read_bytes() == content
    assert moved.document("report.pdf").tables == report().tables
    assert moved.ask("net sales 2022").value == 10_000_000


def test_the_same_content_is_kept_once(shelve, report):
    assert len(shelve(report(), report()).filings()) == 1


def test_a_corrected_report_replaces_its_earlier_version(shelve, report, tmp_path):
    library = shelve(report(sales=10), report(sales=11), path=tmp_path / "report.pdf")
    assert library.ask("net sales 2022").value == 11_000_000
    assert len(list((library.directory / "originals").iterdir())) == len(names(library)) == 1


def test_another_report_from_the_same_path_is_kept_beside_the_first(shelve, report, tmp_path):
    library = shelve(report(2021), report(2022), path=tmp_path / "report.pdf")
    assert names(library) == ["report (2).pdf", "report.pdf"]


def test_namesakes_are_told_apart_by_their_folders(shelve, report, tmp_path):
    library = shelve(report(2022), path=tmp_path / "2022" / "report.pdf")
    shelve(report(2023), into=library, path=tmp_path / "2023" / "report.pdf")
    assert names(library) == ["2022/report.pdf", "2023/report.pdf"]
    with pytest.raises(CrossfootError, match=r"several.*2022/report\.pdf, 2023/report\.pdf"):
        library.remove("report.pdf")
    assert library.ask("net sales 2023", docs=["2022/report.pdf"]).status == "not_found"
    library.remove("2022/report.pdf")
    assert names(library) == ["report.pdf"]


def test_removing_leaves_no_trace(shelve, report):
    library = shelve(report(2021, prose="zanzibar quarry"), report(2022))
    library.remove(library.search("zanzibar")[0].doc)
    assert library.search("zanzibar") == []
    files = [path for path in library.directory.rglob("*") if path.is_file()]
    assert not any(b"zanzibar" in path.read_bytes() for path in files)


def test_a_failure_while_storing_leaves_the_library_as_it_was(shelve, report, monkeypatch):
    library = shelve(report(2021))
    before = library.filings(), sorted(library.directory.rglob("*"))

    def fail(db):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(store, "_rename", fail)
    with pytest.raises(CrossfootError, match="disk is full"):
        shelve(report(2022), into=library)
    assert (library.filings(), sorted(library.directory.rglob("*"))) == before


def test_a_newer_format_is_refused_untouched(shelve, report):
    library = shelve(report())
    file = library.directory / "library.sqlite"
    with closing(sqlite3.connect(file)) as db:
        db.execute(f"PRAGMA user_version = {store.FORMAT_VERSION + 1}")
    before = file.read_bytes()
    with pytest.raises(CrossfootError, match="upgrade"):
        shelve(report(2023), into=library)
    assert file.read_bytes() == before


def test_search_finds_a_paraphrase_with_no_word_in_common(shelve, report, monkeypatch):
    library = shelve(report())
    query = "lighting manufacturing plant location"
    assert [hit.text for hit in library.search(query)] == [PROSE]
    monkeypatch.setattr(embedding, "MODEL", "another")
    assert [hit.text for hit in library.search(query)] == [PROSE]
    assert library._store.vectors(library.filings()[0]).model == "another"


def test_search_finds_a_row_by_a_synonym_and_boxes_it(shelve, report):
    hit = shelve(report()).search("Harbor revenue 2022")[0]
    assert (hit.text, hit.page, hit.bbox) == ("Net sales | 10", 1, (0, 0, 150, 9))


def test_search_finds_two_character_chinese_words(shelve, report):
    library = shelve(report(prose="公司主要生产水表。"), report(2021, prose="表面有水。"))
    assert [hit.text for hit in library.search("水表")] == ["公司主要生产水表。"]


@pytest.mark.parametrize("query", ["10-K", '"lamps', "lamps AND (NOT", "lamps*", "text:lamps", "?"])
def test_query_syntax_is_plain_text(shelve, report, query):
    library = shelve(report(prose="This 10-K is about lamps."))
    assert bool(library.search(query)) == (query != "?")


def test_threads_can_share_a_library(shelve, report):
    library = shelve(*(report(year, year) for year in range(2010, 2018)))
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda year: library.ask(f"net sales {year}"), range(2010, 2018))
    assert [answer.value // 10**6 for answer in answers] == list(range(2010, 2018))
