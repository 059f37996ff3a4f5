import pymupdf
import pytest

from crossfoot.assets import samples
from crossfoot.assets.ledger import GROUP, SUBSIDIARY
from crossfoot.assets.make_samples import make_samples


def texts(path):
    with pymupdf.open(path) as pdf:
        return [page.get_text() for page in pdf]


def test_the_script_makes_the_samples_that_ship(tmp_path):
    make_samples(tmp_path)
    made = {path.name: texts(path) for path in tmp_path.iterdir()}
    assert made == {path.name: texts(path) for path in samples()}
    assert len(made) == 3


@pytest.mark.parametrize("year", [*GROUP.values(), *SUBSIDIARY.values()])
def test_the_books_balance(year):
    assert year.assets == year.liabilities + year.equity


def test_one_page_is_a_scan():
    blank = [(path.name, n) for path in samples() for n, it in enumerate(texts(path), 1) if not it]
    assert blank == [("quillmere_2023.pdf", 5)]
