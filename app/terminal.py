"""What the commands print: results on standard output, all else on standard error."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from ..vision.errors import CrossfootError
from .questions import Query

if TYPE_CHECKING:
    from ..rag import Answer, Citation, Filing, Hit, Library

QUOTE_WIDTH = 300

# A document's text must not reach the terminal as an escape sequence.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def show(text: str) -> None:
    encoding = sys.stdout.encoding
    print(_CONTROLS.sub(" ", text).encode(encoding, "replace").decode(encoding), flush=True)


def tell(message: str) -> None:
    print(_CONTROLS.sub(" ", message).replace("\n", " "), file=sys.stderr, flush=True)


def show_json(result: Any) -> None:
    sys.stdout.buffer.write(orjson.dumps(result, _plain, orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def _plain(thing: Decimal | tuple[float, ...]) -> Any:
    """A figure with all its digits, or a box."""
    if isinstance(thing, Decimal):
        return orjson.Fragment(f"{thing.normalize():f}")
    return list(thing)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(where: Citation | Hit) -> str:
    return f"{where.doc}, page {where.page}" if where.page else where.doc


def filing_line(filing: Filing) -> str:
    year = filing.period and f"fiscal {filing.period.fiscal_year}"
    pages = filing.pages and count(filing.pages, "page")
    about = [filing.company, filing.form, year, pages, count(filing.tables, "table")]
    return f"{filing.doc}: {', '.join(str(part) for part in about if part)}"


def show_answer(answer: Answer) -> None:
    show(answer.text)
    for label, citations in (("Source", answer.citations), ("Nearest", answer.nearest)):
        for citation in citations:
            show(f"  {label}: {place(citation)}: {_short(citation.quote)}")


def show_hits(hits: Sequence[Hit]) -> None:
    if not hits:
        tell("Nothing found.")
    for hit in hits:
        show(f"{hit.score:.2f}  {place(hit)}\n      {_short(hit.text)}")


def _short(text: str) -> str:
    lines = textwrap.wrap(text, QUOTE_WIDTH)
    return "".join(lines[:1]) + "…" * (len(lines) > 1)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `advance(done, total)`. The bar shows on a terminal only, and leaves no trace."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(_CONTROLS.sub(" ", label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def add_files(
    library: Library,
    paths: Sequence[Path],
    password: str | None,
    workers: int | None = None,
    *,
    announce: bool = False,
) -> list[dict[str, Any]]:
    """Add each file that can be read, and say what is wrong with each other one."""
    from ..pipeline.batch import cores, find_files

    library.filings()  # a library that cannot be opened is one error, not one a file
    outcomes = []
    for path, name in find_files(paths, library.directory):
        filing = failure = None
        try:
            with progress(name) as advance:
                filing = library.add(
                    path,
                    password=password,
                    workers=workers or cores(),
                    progress=advance,
                )
        except CrossfootError as error:
            failure = str(error)
        except Exception as error:  # a fault of ours in one file must not cost the others
            failure = f"{name}: unexpected {type(error).__name__}: {error}"
        if failure or (announce and filing):
            tell(f"Added {filing_line(filing)}" if filing else str(failure))
        file = str(path).encode(errors="replace").decode()
        status, doc = ("ok", filing.doc) if filing else ("failed", None)
        outcomes.append({"file": file, "doc": doc, "status": status, "error": failure})
    return outcomes


def reply_to_each(
    queries: Sequence[Query], reply: Callable[[Query], dict[str, Any]], blank: dict[str, Any]
) -> bool:
    """Print a JSON line for each query, with `blank` and `error` if it fails. True if any did."""
    failed = False
    for query in queries:
        try:
            fields = reply(query)
        except CrossfootError as error:
            tell(f"{query.id}: {error}")
            fields, failed = {**blank, "error": str(error)}, True
        show_json({"id": query.id, **fields})
    return failed
