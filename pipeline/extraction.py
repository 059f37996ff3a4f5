"""A file to a `Document`: pages are read one by one, and then interpreted together."""

from collections.abc import Callable
from pathlib import Path

from ..vision.errors import CrossfootError
from .document import Block, Document, Page
from .layout.outline import Outline
from .layout.paragraphs import Paragraph
from .meaning.figures import interpret
from .pages import Reading, read_pages
from .sources.pdf import open_pages
from .sources.suffixes import MARKUP_SUFFIXES, SUFFIXES
from .tables.grid import Fragment
from .tables.joins import join_fragments, stranded_head

Progress = Callable[[int, int], None]


def extract(
    path: str | Path,
    *,
    password: str | None = None,
    workers: int = 1,
    progress: Progress | None = None,
) -> Document:
    """Read a PDF, image, HTML, Markdown or text file.

    `workers` spreads a long PDF over processes. `progress` is called with the pages done and the
    pages in all. Raises `CrossfootError` for a file that cannot be read.
    """
    path = Path(path)
    try:
        _check(path)
        if path.suffix.lower() in MARKUP_SUFFIXES:
            from .sources.markup import read_markup

            return interpret(path.name, (), *read_markup(path))
        with open_pages(path, password) as file:
            count = file.page_count
    except OSError as error:
        raise CrossfootError(f"{path.name} cannot be read: {error.strerror}.") from error

    readings: list[Reading] = []
    for reading in read_pages(path, password, count, workers):
        readings.append(reading)
        if progress:
            progress(len(readings), count)
    blocks, tables = join_fragments(_in_order(readings))
    return interpret(path.name, [page for page, _ in readings], blocks, tables)


def _in_order(readings: list[Reading]) -> list[Block | Fragment]:
    """Every paragraph with its role, and every part of a table."""
    outline = Outline(
        [(page, [it for it in items if isinstance(it, Paragraph)]) for page, items in readings]
    )
    ordered: list[Block | Fragment] = []
    last: tuple[int, Paragraph, Page] | None = None  # the latest paragraph of the body
    for page, items in readings:
        for item in items:
            if isinstance(item, Paragraph):
                ordered.append(block := outline.block(item, page))
                last = last if block.kind == "running_head" else (len(ordered) - 1, item, page)
                continue
            if last and last[1].spaced and last[2].number == page.number - 1:
                at, paragraph, before = last
                ordered[at] = stranded_head(paragraph.spaced, before, item) or ordered[at]
            ordered.append(item)
            last = None
    return ordered


def _check(path: Path) -> None:
    if not path.exists():
        raise CrossfootError(f"{path} does not exist.")
    if path.is_dir():
        raise CrossfootError(f"{path} is a folder, not a file.")
    if path.suffix.lower() not in SUFFIXES:
        kind = f"{path.suffix} files" if path.suffix else "files without an extension"
        raise CrossfootError(
            f"{path.name}: {kind} are not supported. Use PDF, an image, HTML, Markdown or text."
        )
    if not path.stat().st_size:
        raise CrossfootError(f"{path.name} is empty.")
