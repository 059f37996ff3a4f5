"""A file to a `Document`: pages are read one by one, and then interpreted together."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..vision.errors import CrossfootError
from .document import Block, Document, Page
from .layout.outline import Outline
from .layout.page import read_sheet
from .layout.paragraphs import Paragraph
from .meaning.figures import interpret
from .sheet import Sheet
from .sources.images import ImageFile
from .sources.pdf import Pdf, open_pages
from .sources.suffixes import MARKUP_SUFFIXES, SUFFIXES
from .tables.grid import Fragment
from .tables.joins import join_fragments, stranded_head

Progress = Callable[[int, int], None]
Reading = tuple[Page, list[Paragraph | Fragment]]

SCAN_DPI = 200
SCAN_WORDS = 25  # a page that is all picture, with fewer words than this, is a stamped scan
SCAN_COVER = 0.6  # share of the page that such a picture covers
BATCH = 20  # pages that are read before the file is reopened, which keeps memory flat
POOL_PAGES = 24  # fewer are read sooner than processes start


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
    for batch in _read_batches(path, password, count, workers):
        readings += batch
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


def _read_batches(
    path: Path, password: str | None, count: int, workers: int
) -> Iterator[list[Reading]]:
    batches = [range(start, min(start + BATCH, count + 1)) for start in range(1, count + 1, BATCH)]
    if workers < 2 or count < POOL_PAGES:
        yield from (_read_pages(path, password, batch) for batch in batches)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(partial(_read_pages, path, password), batches)


def _read_pages(path: Path, password: str | None, numbers: range) -> list[Reading]:
    with open_pages(path, password) as file:
        return [_read_page(file, number) for number in numbers]


def _read_page(file: Pdf | ImageFile, number: int) -> Reading:
    size = file.size(number)
    sheets = file.sheets(number) if isinstance(file, Pdf) else []
    if isinstance(file, Pdf) and not _is_scan(sheets[0]):
        locate = partial(file.model_tables, number)
        found = (read_sheet(sheet, None if sheet.turns else locate) for sheet in sheets)
        return Page(number, *size), [item for items in found for item in items]
    from .sources.ocr import read_scan
    from .sources.reread import reread

    image = file.image(number, SCAN_DPI)
    dpi = image.width * 72 / size[0]
    items = [
        replace(item, table=reread(item.table, image, dpi)) if isinstance(item, Fragment) else item
        for item in read_sheet(read_scan(image, number, *size))
    ]
    return Page(number, *size, scanned=True), items


def _is_scan(sheet: Sheet) -> bool:
    """Whether whatever the page says is in its picture alone."""
    if len(sheet.words) >= SCAN_WORDS:
        return False
    covered = sum(picture.width * picture.height for picture in sheet.pictures)
    return covered > (SCAN_COVER * sheet.width * sheet.height if sheet.words else 0)
