"""The library's SQLite file. No other module writes SQL.

Each call has a connection of its own, so one `Store` serves many threads. Reading a library that
does not exist yet finds it empty and creates nothing.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any

from ..pipeline.document import Cell, Document, Period
from ..pipeline.export import from_json, to_json
from ..pipeline.geometry import Box
from ..pipeline.naming import distinct_names
from ..vision.errors import CrossfootError
from .records import Fact, Filing, Found, Passage, Vectors, table_headings
from .vocabulary import content_words

FORMAT_VERSION = 1
BUSY_SECONDS = 60
# How much a word in a passage's heading or title counts, against one in its text.
CONTEXT_WEIGHT = 0.5

_SCHEMA = Path(__file__).with_name("schema.sql").read_text("utf-8")
_AMONG = "IN (SELECT value FROM json_each(?))"

# Any one of these phrases, each a run of words.
Alternatives = Sequence[Sequence[str]]


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _open(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        try:
            if write:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            target = self.path if write or self.path.exists() else ":memory:"
            with closing(sqlite3.connect(target, BUSY_SECONDS, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                self._check_format(db)
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                with db:
                    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield db
        except (OSError, sqlite3.DatabaseError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise CrossfootError(f"Cannot use the library {self.path.parent}: {cause}.") from error

    def _check_format(self, db: sqlite3.Connection) -> None:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise CrossfootError(
                f"The library {self.path.parent} has format {version}, and this release reads "
                f"format {FORMAT_VERSION}: upgrade Crossfoot."
            )
        if not version:
            db.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {_SCHEMA}"
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
            )

    def filings(self) -> list[Filing]:
        with self._open() as db:
            return [_filing(row) for row in db.execute("SELECT * FROM documents ORDER BY doc")]

    def document(self, filing: Filing) -> Document:
        with self._open() as db:
            row = db.execute("SELECT json FROM contents WHERE document = ?", [filing.id]).fetchone()
        if row is None:
            raise CrossfootError(f"{filing.doc} is no longer in the library.")
        return from_json(zlib.decompress(row["json"]))

    def add(
        self,
        document: Document,
        passages: Sequence[Passage],
        *,
        source: str,
        sha256: str,
        aliases: Sequence[str],
        vectors: Vectors | None,
        replaces: Filing | None,
    ) -> None:
        """Store a document whole or not at all. `vectors` names passages by their position."""
        keywords = [(_indexed(passage.text), _indexed(passage.context)) for passage in passages]
        content = zlib.compress(to_json(document), 1)
        with self._open(write=True) as db:
            if db.execute("SELECT 1 FROM documents WHERE sha256 = ?", [sha256]).fetchone():
                return
            if replaces:
                db.execute("DELETE FROM documents WHERE id = ?", [replaces.id])
            owner = _insert(
                db, "documents", None, document.doc, _free_source(db, source), sha256,
                len(document.pages), len(document.tables), document.company, _json(aliases),
                document.form, *_period_columns(document.period),
            )  # fmt: skip
            _insert(db, "contents", owner, content)
            headings = table_headings(document)
            for number, table in enumerate(document.tables):
                about = headings[number], table.title, table.statement, table.entity
                _insert(db, "tables", owner, number, table.page, *about)
            ids = [_add_passage(db, owner, *both) for both in zip(passages, keywords, strict=True)]
            if vectors:
                _put_vectors(db, owner, vectors._replace(ids=[ids[at] for at in vectors.ids]))
            _rename(db)

    def remove(self, filing: Filing) -> None:
        with self._open(write=True) as db:
            db.execute("DELETE FROM documents WHERE id = ?", [filing.id])
            # The index keeps deleted words until its segments are merged.
            db.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
            _rename(db)

    def matching(
        self,
        filings: Sequence[Filing],
        wanted: Sequence[Alternatives],
        limit: int,
        *,
        every: bool = False,
        rows: bool | None = None,
    ) -> list[int]:
        """Ids of the passages with any of `wanted`, or `every` one, the best by BM25 first.

        `rows` keeps only table rows, or only prose.
        """
        # `every` must miss nothing, so there a phrase's words may stand apart.
        joint = '" AND "' if every else " "
        groups = [" OR ".join(f'("{joint.join(phrase)}")' for phrase in group) for group in wanted]
        if not groups:
            return []
        query = (" AND " if every else " OR ").join(f"({group})" for group in groups)
        with self._open() as db:
            found = db.execute(
                f"""SELECT id FROM keywords CROSS JOIN passages ON id = keywords.rowid
                WHERE keywords MATCH ? AND document {_AMONG}
                AND coalesce((table_number IS NOT NULL) = ?, true)
                ORDER BY bm25(keywords, 1, {CONTEXT_WEIGHT}) LIMIT ?""",
                [query, _json([filing.id for filing in filings]), rows, limit],
            )
            return [row["id"] for row in found]

    def passages(self, filings: Sequence[Filing], ids: Sequence[int] | None = None) -> list[Found]:
        """These passages in this order, or all passages of the filings."""
        owners = {filing.id: filing for filing in filings}
        column, keys = ("document", list(owners)) if ids is None else ("id", ids)
        with self._open() as db:
            rows = db.execute(f"SELECT * FROM passages WHERE {column} {_AMONG}", [_json(keys)])
            found = {
                row["id"]: Found(row["id"], owners[row["document"]], _passage(row)) for row in rows
            }
        return [found[key] for key in (found if ids is None else ids) if key in found]

    def facts(self, filings: Sequence[Filing], rows: Sequence[int]) -> list[Fact]:
        """The figures in these table rows, in the order of the documents."""
        owners = {filing.id: filing for filing in filings}
        with self._open() as db:
            found = db.execute(
                f"""SELECT facts.*, tables.document, number, heading, title, statement, entity
                FROM facts JOIN passages ON passages.id = passage
                JOIN tables ON tables.document = passages.document AND number = table_number
                WHERE passage {_AMONG} ORDER BY passage, col""",
                [_json(rows)],
            )
            about = ("heading", "title", "statement", "entity")
            return [
                Fact(
                    owners[row["document"]], row["passage"], _cell(row), *(row[it] for it in about)
                )
                for row in found
            ]

    def with_statement(self, statement: str) -> set[int]:
        """Ids of the filings that hold this primary statement."""
        with self._open() as db:
            rows = db.execute("SELECT document FROM tables WHERE statement = ?", [statement])
            return {row["document"] for row in rows}

    def vectors(self, filing: Filing) -> Vectors | None:
        with self._open() as db:
            row = db.execute("SELECT * FROM vectors WHERE document = ?", [filing.id]).fetchone()
        return row and Vectors(row["model"], json.loads(row["passages"]), row["matrix"])

    def put_vectors(self, filing: Filing, vectors: Vectors) -> None:
        with self._open(write=True) as db:
            _put_vectors(db, filing.id, vectors)


def _insert(db: sqlite3.Connection, table: str, *values: Any) -> int:
    marks = ", ".join("?" * len(values))
    return db.execute(f"INSERT INTO {table} VALUES ({marks})", values).lastrowid or 0


def _add_passage(
    db: sqlite3.Connection, owner: int, passage: Passage, keywords: tuple[str, str]
) -> int:
    place = passage.table, passage.page, _json(passage.bbox)
    key = _insert(db, "passages", None, owner, *place, passage.text, passage.context)
    db.execute("INSERT INTO keywords (rowid, text, context) VALUES (?, ?, ?)", [key, *keywords])
    for cell in passage.cells:
        _insert(
            db, "facts", key, cell.row, cell.col, cell.page, _json(cell.bbox), cell.text,
            str(cell.value), cell.scale, cell.unit, cell.currency, *_period_columns(cell.period),
            _json(cell.row_path), _json(cell.col_path), cell.unsure,
        )  # fmt: skip
    return key


def _put_vectors(db: sqlite3.Connection, owner: int, vectors: Vectors) -> None:
    db.execute("DELETE FROM vectors WHERE document = ?", [owner])
    _insert(db, "vectors", owner, vectors.model, _json(vectors.ids), vectors.matrix)


def _free_source(db: sqlite3.Connection, source: str) -> str:
    """Another document from the same path is kept beside the first, as `name (2).pdf`."""
    taken = {row["source"] for row in db.execute("SELECT source FROM documents")}
    path, copy = PurePath(source), 1
    while source in taken:
        copy += 1
        source = path.with_stem(f"{path.stem} ({copy})").as_posix()
    return source


def _rename(db: sqlite3.Connection) -> None:
    rows = db.execute("SELECT id, doc, source FROM documents").fetchall()
    names = distinct_names([PurePath(row["source"]) for row in rows])
    changed = [
        (name, row["id"]) for name, row in zip(names, rows, strict=True) if name != row["doc"]
    ]
    db.executemany("UPDATE documents SET doc = ? WHERE id = ?", changed)


def _indexed(text: str) -> str:
    return " ".join(content_words(text))


def _json(items: Sequence[Any] | None) -> str | None:
    return None if items is None else json.dumps(items, ensure_ascii=False)


def _box(text: str | None) -> Box | None:
    return Box(*(round(edge, 2) for edge in json.loads(text))) if text else None


def _period_columns(period: Period | None) -> tuple[int | None, str | None, int | None]:
    if period is None:
        return None, None, None
    return period.fiscal_year, period.end and period.end.isoformat(), period.months


def _period(row: sqlite3.Row) -> Period | None:
    end = row["period_end"] and date.fromisoformat(row["period_end"])
    return row["fiscal_year"] and Period(row["fiscal_year"], end, row["months"])


def _filing(row: sqlite3.Row) -> Filing:
    plain = ("id", "doc", "source", "sha256", "pages", "tables", "company", "form")
    aliases = tuple(json.loads(row["aliases"]))
    return Filing(**{name: row[name] for name in plain}, aliases=aliases, period=_period(row))


def _passage(row: sqlite3.Row) -> Passage:
    return Passage(row["text"], row["context"], row["page"], _box(row["bbox"]), row["table_number"])


def _cell(row: sqlite3.Row) -> Cell:
    plain = ("row", "col", "text", "page", "scale", "unit", "currency")
    return Cell(
        **{name: row[name] for name in plain},
        bbox=_box(row["bbox"]),
        value=Decimal(row["value"]),
        period=_period(row),
        row_path=tuple(json.loads(row["row_path"])),
        col_path=tuple(json.loads(row["col_path"])),
        unsure=bool(row["unsure"]),
    )
