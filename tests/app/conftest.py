import pymupdf
import pytest


@pytest.fixture(scope="session")
def bad_files(tmp_path_factory, english_report):
    """Each file that cannot be read, with a word of what is said about it."""
    folder = tmp_path_factory.mktemp("bad")
    whole = english_report.read_bytes()
    (folder / "empty.pdf").touch()
    (folder / "truncated.pdf").write_bytes(whole[: len(whole) // 2])
    (folder / "letter.pdf").write_text("Dear shareholders")
    (folder / "sheet.xlsx").write_bytes(b"PK")
    with pymupdf.open(english_report) as pdf:
        pdf.save(folder / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    causes = {
        "missing.pdf": "exist",
        "empty.pdf": "is empty",
        "truncated.pdf": "cut short",
        "letter.pdf": "not a PDF",
        "sheet.xlsx": "xlsx",
        "locked.pdf": "password",
    }
    return {name: (folder / name, cause) for name, cause in causes.items()}


@pytest.fixture(scope="session")
def balance_sheet_png(tmp_path_factory, english_report):
    path = tmp_path_factory.mktemp("picture") / "balance.png"
    with pymupdf.open(english_report) as pdf:
        pdf[2].get_pixmap(dpi=150).save(path)
    return path
