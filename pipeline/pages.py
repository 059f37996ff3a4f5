"""Reading a file's pages, in this process or in several.

Workers use geometry alone. A page that needs a model comes back unread and is read here, where
each model is loaded once and has all the cores: their thread pools do not survive a fork.
"""

import gc
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from ..vision.errors import CrossfootError
from .document import Page
from .layout.page import Item, read_sheet
from .sheet import Sheet
from .sources.images import ImageFile
from .sources.pdf import LOCK, Pdf, open_pages
from .tables.grid import Fragment

Reading = tuple[Page, list[Item]]

SCAN_DPI = 200
SCAN_WORDS = 25  # a page that is all picture, with fewer words than this, is a stamped scan
SCAN_COVER = 0.6  # share of the page that such a picture covers
PICTURE_COVER = 0.02  # and that pictures must cover, to be worth reading on a page with no words
BATCH = 12  # pages that are read before the file is reopened, which keeps memory flat
POOL_PAGES = 24  # fewer are read sooner than processes start


class _NeedsModelError(Exception):
    pass


def read_pages(path: Path, password: str | None, count: int, workers: int) -> Iterator[Reading]:
    """The pages, in order."""
    batches = [range(start, min(start + BATCH, count + 1)) for start in range(1, count + 1, BATCH)]
    if workers < 2 or count < POOL_PAGES:
        for batch in batches:
            with open_pages(path, password) as file:
                yield from (_read_page(file, number) for number in batch)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(min(workers, len(batches)), initializer=gc.freeze)
    try:
        with LOCK:  # no other thread may be inside PyMuPDF at the fork
            results = pool.map(partial(_read_without_models, path, password), batches)
        for batch, readings in zip(batches, results, strict=True):
            for number, reading in zip(batch, readings, strict=True):
                if reading is None:
                    with open_pages(path, password) as file:
                        reading = _read_page(file, number)
                yield reading
    except BrokenProcessPool as error:
        raise CrossfootError(f"{path.name}: a process died while reading it.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _read_without_models(path: Path, password: str | None, numbers: range) -> list[Reading | None]:
    readings: list[Reading | None] = []
    with open_pages(path, password) as file:
        for number in numbers:
            try:
                readings.append(_read_page(file, number, models=False))
            except _NeedsModelError:
                readings.append(None)
    return readings


def _refuse() -> NoReturn:
    raise _NeedsModelError


def _read_page(file: Pdf | ImageFile, number: int, *, models: bool = True) -> Reading:
    size = file.size(number)
    if isinstance(file, Pdf) and not _is_scan((sheets := file.sheets(number))[0]):
        locate = partial(file.model_tables, number) if models else _refuse
        found = (read_sheet(sheet, None if sheet.turns else locate) for sheet in sheets)
        return Page(number, *size), [item for items in found for item in items]
    if not models:
        _refuse()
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
    return covered > (SCAN_COVER if sheet.words else PICTURE_COVER) * sheet.width * sheet.height
