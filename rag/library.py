"""A folder of documents to search and ask: one SQLite file, and a copy of each original."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from platformdirs import user_data_path

from .. import pipeline
from ..pipeline.document import Document, Page
from ..pipeline.export.files import write_whole
from ..vision import load_model
from ..vision.errors import CrossfootError
from .answering import answer
from .companies import read_aliases
from .embedding import embed_passages
from .question import read_question
from .records import Filing, passages_of
from .results import Answer, Hit
from .search import search
from .store import Store

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_MODEL = "answerer"
# Files that come without a path of their own are filed as if from this folder.
UPLOADS = PurePath("/uploads")


class Library:
    """Safe to share between threads. Nothing is written until a document is added.

    `directory` defaults to $CROSSFOOT_LIBRARY or the user's data folder, and `model` to
    $CROSSFOOT_MODEL or the default answerer. Wherever `docs` is taken, it names the only
    documents to use.
    """

    def __init__(self, directory: str | Path | None = None, *, model: str | None = None) -> None:
        directory = directory or os.environ.get("CROSSFOOT_LIBRARY")
        self.directory = Path(directory or user_data_path("crossfoot", False)).expanduser()
        self.model = model or os.environ.get("CROSSFOOT_MODEL") or DEFAULT_MODEL
        self._store = Store(self.directory / "library.sqlite")
        self._embed_when_adding = True

    @classmethod
    @contextmanager
    def temporary(cls, *, model: str | None = None) -> Iterator[Self]:
        """A library for a question or two, which leaves nothing behind."""
        with TemporaryDirectory(prefix="crossfoot-") as folder:
            library = cls(folder, model=model)
            # A question about a table never needs the vectors; a search makes them if it does.
            library._embed_when_adding = False
            yield library

    def add(
        self,
        path: str | Path,
        *,
        name: str | None = None,
        password: str | None = None,
        workers: int = 1,
        progress: Callable[[int, int], None] | None = None,
    ) -> Filing:
        """Read a file into the library, whole or not at all. A file already there is not reread.

        A changed file replaces its earlier version if both are the same company's report for the
        same period; otherwise both are kept. `name` stands in for the path of an upload.
        """
        path = Path(path)
        filings = self.filings()
        sha256 = _digest(path)
        if known := next((it for it in filings if it.sha256 == sha256), None):
            return known
        document = pipeline.extract(path, password=password, workers=workers, progress=progress)
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise CrossfootError(f"{path.name} changed while it was being read: add it again.")
        origin = (
            UPLOADS / PurePath(name).name if name else PurePath(os.path.normpath(path.absolute()))
        )
        source = os.fsencode(origin.as_posix()).decode(errors="replace")
        return self._keep(document, content, source)

    def _keep(self, document: Document, content: bytes, source: str) -> Filing:
        sha256 = hashlib.sha256(content).hexdigest()
        passages = passages_of(document)
        vectors = embed_passages(dict(enumerate(passages))) if self._embed_when_adding else None
        earlier = next((it for it in self.filings() if _is_revised(it, document, source)), None)
        original = self._original(sha256, source)
        try:
            with suppress(OSError):  # write_whole reports it
                self.directory.mkdir(mode=0o700, parents=True)
            write_whole(original, content)
            self._store.add(
                replace(document, doc=PurePath(source).name),
                passages,
                source=source,
                sha256=sha256,
                aliases=read_aliases(document),
                vectors=vectors,
                replaces=earlier,
            )
        except BaseException:
            with suppress(OSError, CrossfootError):
                if all(it.sha256 != sha256 for it in self.filings()):
                    original.unlink()
            raise
        if earlier:
            self.original(earlier).unlink(missing_ok=True)
        return next(it for it in self.filings() if it.sha256 == sha256)

    def filings(self) -> list[Filing]:
        """Every document, in name order."""
        return self._store.filings()

    def find(self, name: str) -> Filing:
        """The one document with this name, or whose path ends with it."""
        return _find(name, self.filings())

    def remove(self, name: str) -> Filing:
        filing = self.find(name)
        self._store.remove(filing)
        self.original(filing).unlink(missing_ok=True)
        return filing

    def document(self, name: str) -> Document:
        """All that was extracted from a document."""
        filing = self.find(name)
        return replace(self._store.document(filing), doc=filing.doc)

    def original(self, filing: Filing) -> Path:
        """The library's copy of the file."""
        return self._original(filing.sha256, filing.source)

    def page_image(
        self, name: str, page: int, *, password: str | None = None, dpi: float = 110
    ) -> tuple["Image", Page]:
        """A picture of a page of a PDF or image file, and its size in the units of boxes."""
        from ..pipeline.sources.pdf import open_pages

        original = self.original(filing := self.find(name))
        if not original.is_file():
            raise CrossfootError(f"The library's copy of {filing.doc} is missing.")
        try:
            with open_pages(original, password) as file:
                if not 1 <= page <= file.page_count:
                    raise CrossfootError(f"{filing.doc} has no page {page}.")
                return file.image(page, dpi), Page(page, *file.size(page))
        except CrossfootError as error:
            raise CrossfootError(str(error).replace(original.name, filing.doc)) from error

    def search(self, query: str, *, docs: Iterable[str] = (), k: int = 10) -> list[Hit]:
        found = search(self._store, read_question(query, self._chosen(docs)), k)
        return [
            Hit(it.filing.doc, it.passage.page, it.passage.bbox, it.passage.text, round(score, 4))
            for it, score in found
        ]

    def ask(self, question: str, *, docs: Iterable[str] = ()) -> Answer:
        asked = read_question(question, self._chosen(docs))
        if self.model != DEFAULT_MODEL:
            load_model(self.model)  # a mistyped name fails at once, not at the first hard question
        return answer(self._store, asked, lambda: load_model(self.model))

    def _chosen(self, docs: Iterable[str]) -> list[Filing]:
        filings = self.filings()
        names = [docs] if isinstance(docs, str) else docs
        return list(dict.fromkeys(_find(name, filings) for name in names)) or filings

    def _original(self, sha256: str, source: str) -> Path:
        return self.directory / "originals" / f"{sha256}{PurePath(source).suffix.lower()}"


def _digest(path: Path) -> str | None:
    """None for what is not a readable file: extraction says what is wrong with that."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _is_revised(filing: Filing, document: Document, source: str) -> bool:
    """Whether a document is a new version of a filing, and not another report under its name."""
    same = (filing.company, filing.form, filing.period) == (
        document.company,
        document.form,
        document.period,
    )
    # Two uploads share a name by chance; only their content can tell that they are one report.
    told = bool(filing.company and filing.period) or PurePath(source).parent != UPLOADS
    return filing.source == source and same and told


def _find(name: str, filings: list[Filing]) -> Filing:
    tail = f"/{PurePath(name).as_posix().lstrip('/')}"
    fitting = [it for it in filings if it.doc == name]
    fitting = fitting or [it for it in filings if f"/{it.source}".endswith(tail)]
    if not fitting:
        raise CrossfootError(f"The library has no document named {name}.")
    if len(fitting) > 1:
        raise CrossfootError(
            f"{name} fits several documents: {', '.join(it.doc for it in fitting)}."
        )
    return fitting[0]
