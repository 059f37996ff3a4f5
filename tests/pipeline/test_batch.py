import json
import multiprocessing
import threading
from pathlib import Path

import pymupdf
import pytest

from crossfoot.pipeline import batch
from crossfoot.pipeline.batch import extract_files, find_files
from crossfoot.vision.errors import CrossfootError


def make(root, *names, **options):
    for name in names:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".pdf":
            with pymupdf.open() as pdf:
                pdf.new_page().insert_text((72, 200), f"This is the text of {name}")
                pdf.save(path, **options)
        else:
            path.write_text(f"This is the text of {name}")
    return [root / name for name in names]


def listing(folder):
    return sorted(it.relative_to(folder).as_posix() for it in folder.rglob("*") if it.is_file())


def manifest(out):
    return [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()]


def test_folders_are_searched_and_names_told_apart(tmp_path):
    make(tmp_path, "2022/report.pdf", "2023/report.pdf", "2023/q/A.PDF", "x.docx", ".git/b.txt")
    found = find_files([tmp_path, tmp_path / "2022" / "report.pdf"])
    assert [doc for _, doc in found] == ["2022/report.pdf", "A.PDF", "2023/report.pdf"]


def test_nothing_to_do_is_an_error(tmp_path):
    with pytest.raises(CrossfootError, match="No supported files"):
        find_files([tmp_path])


def test_outputs_mirror_folders_and_never_collide(tmp_path):
    make(tmp_path / "in", "a.pdf", "a.html", "a.pdf.txt", "sub/b.txt")
    named = make(tmp_path, "2022/r.txt", "2023/r.txt")
    out = tmp_path / "out"
    assert {it.status for it in extract_files([tmp_path / "in", *named], out, workers=2)} == {"ok"}
    docs = {it: json.loads((out / it).read_text())["doc"] for it in listing(out) if it[-1] == "n"}
    assert docs == {
        "2022/r.json": "2022/r.txt",
        "2023/r.json": "2023/r.txt",
        "a.html.json": "a.html",
        "a.pdf.json": "a.pdf",
        "a.pdf.txt.json": "a.pdf.txt",
        "sub/b.json": "b.txt",
    }


def test_an_input_is_never_overwritten(tmp_path):
    (notes,) = make(tmp_path, "notes.md")
    list(extract_files([notes], tmp_path, ["md"]))
    assert notes.read_text() == "This is the text of notes.md"
    assert listing(tmp_path) == ["manifest.jsonl", "notes.md", "notes.md.md"]


def test_a_second_run_does_not_read_the_first_run_s_outputs(tmp_path):
    make(tmp_path, "a.txt")
    for _ in range(2):
        assert len(list(extract_files([tmp_path], tmp_path / "out", ["md", "html"]))) == 1


def test_bad_files_are_named_and_the_rest_are_done(tmp_path):
    good, cut, last, other = make(tmp_path, "good.pdf", "cut.pdf", "last.pdf", "other.docx")
    (locked,) = make(tmp_path, "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    cut.write_bytes(cut.read_bytes()[:300])
    (empty := tmp_path / "empty.pdf").touch()
    files = [good, cut, locked, empty, other, tmp_path / "missing.pdf", last]
    list(extract_files(files, tmp_path / "out", workers=2))
    lines = manifest(tmp_path / "out")
    assert [it["file"] for it in lines] == list(map(str, files))
    assert [it["status"] for it in lines] == ["ok", *["failed"] * 5, "ok"]
    for line in lines[1:-1]:
        assert Path(line["file"]).name in line["error"] and "unexpected" not in line["error"]
    assert listing(tmp_path / "out") == ["good.json", "last.json", "manifest.jsonl"]


def test_a_killed_worker_costs_only_its_file(tmp_path):
    files = make(tmp_path, "a.txt", "b.txt", "c.txt")
    before = set(multiprocessing.active_children())

    def kill_first_worker():
        for _ in range(3000):
            if started := set(multiprocessing.active_children()) - before:
                return started.pop().kill()
            threading.Event().wait(0.005)
        return None

    threading.Thread(target=kill_first_worker).start()
    outcomes = list(extract_files(files, tmp_path / "out", workers=1))
    assert [it.status for it in outcomes] == ["failed", "ok", "ok"]
    assert "a.txt: its worker crashed" in outcomes[0].error


def test_a_single_file_starts_no_pool(tmp_path, monkeypatch):
    monkeypatch.delattr(batch, "ProcessPoolExecutor")
    assert [it.status for it in extract_files(make(tmp_path, "a.pdf"), tmp_path / "out")] == ["ok"]


def test_a_run_cut_short_still_has_its_manifest(tmp_path):
    outcomes = extract_files(make(tmp_path, "a.txt", "b.txt"), tmp_path / "out", workers=1)
    first = next(outcomes)
    outcomes.close()
    assert [it["file"] for it in manifest(tmp_path / "out")] == [first.file]
