"""Documents built by hand, so that answers are tested apart from extraction."""

from datetime import date
from decimal import Decimal
from itertools import count

import pytest

from crossfoot import pipeline
from crossfoot.pipeline.document import Block, Cell, Document, Page, Period, Table
from crossfoot.pipeline.geometry import Box
from crossfoot.rag import Library, library


class Build:
    @staticmethod
    def year(year):
        return (str(year),), Period(year, date(year, 12, 31), 12)

    @staticmethod
    def year_end(year):
        return (f"December 31, {year}",), Period(year, date(year, 12, 31))

    @staticmethod
    def table(title, columns, rows, *, scale=10**6, currency="USD", unsure=False, **about):
        """`columns` are (heads, period); `rows` map "section > label" to a figure a column."""
        cells = []
        for row, (label, figures) in enumerate(rows.items()):
            path = tuple(label.split(" > "))
            cells.append(Cell(row, 0, path[-1], page=1, bbox=Box(0, row * 10, 90, row * 10 + 9)))
            for col, (figure, (heads, period)) in enumerate(zip(figures, columns, strict=True), 1):
                text = figure if isinstance(figure, str) else f"{figure:,}"
                unit = "percent" if "%" in text else "per_share" if "$" in text else "currency"
                times = scale if unit == "currency" else 1
                cells.append(
                    Cell(
                        row, col, text, page=1,
                        bbox=Box(col * 100, row * 10, col * 100 + 50, row * 10 + 9),
                        value=Decimal(text.strip("$%").replace(",", "")) * times,
                        scale=times, unit=unit, currency=None if "%" in text else currency,
                        period=period, row_path=path, col_path=heads, unsure=unsure,
                    )
                )  # fmt: skip
        return Table(tuple(cells), page=1, title=title, **about)

    @staticmethod
    def report(company, period, *parts, form="10-K"):
        """`parts` are tables and paragraphs."""
        tables = [part for part in parts if isinstance(part, Table)]
        blocks = [
            Block("table", "", 1, table=tables.index(part))
            if isinstance(part, Table)
            else Block("paragraph", part, 1, Box(0, 500 + at, 400, 510 + at))
            for at, part in enumerate(parts)
        ]
        if isinstance(period, int):
            period = Build.year(period)[1]
        pages = (Page(1, 612, 792),)
        return Document("", pages, tuple(blocks), tuple(tables), company, form, period)


@pytest.fixture(scope="session")
def build():
    return Build


@pytest.fixture(scope="session")
def shelve(tmp_path_factory):
    """Adds documents to a new library, or to `into`, as if they had been read from files."""
    serial = count()

    def add(*documents, into=None, path=None):
        folder = tmp_path_factory.mktemp("shelf")
        into = into or Library(folder / "library")
        for document in documents:
            file = path or folder / f"report{next(serial)}.pdf"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(repr(document), "utf-8")
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(pipeline, "extract", lambda *_, it=document, **__: it)
                into.add(file)
        return into

    return add


class ScriptedModel:
    """Replies with `reply`, and likes the candidates that hold `likes`."""

    gives_logits = True
    reply = ""
    likes = None

    def generate(self, prompt, **options):
        return self.reply

    def score(self, prompt, candidates):
        return [0.0 if self.likes and self.likes in it else -5.0 for it in candidates]


@pytest.fixture
def model(monkeypatch):
    scripted = ScriptedModel()
    monkeypatch.setattr(library, "load_model", lambda name: scripted)
    return scripted
