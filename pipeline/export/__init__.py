"""A Document in other formats. Each format's library is imported only when it is used."""

from importlib import import_module
from pathlib import Path

from ...vision.errors import CrossfootError
from ..document import Document
from .files import write_whole
from .json_format import from_json, to_json

__all__ = ["FORMATS", "check_formats", "from_json", "render", "to_json", "write"]

# A format's name is also its file extension.
_RENDERERS = {
    "json": ("json_format", "to_json"),
    "md": ("markdown", "to_markdown"),
    "csv": ("csv_format", "to_csv"),
    "xlsx": ("excel", "to_excel"),
    "html": ("html_format", "to_html"),
    "parquet": ("facts", "to_parquet"),
}
FORMATS = tuple(_RENDERERS)


def check_formats(*formats: str) -> None:
    """Refuse a name that is not one of `FORMATS`."""
    for format in formats:
        if format not in FORMATS:
            raise CrossfootError(f"Unknown format {format!r}; choose from {', '.join(FORMATS)}.")


def render(document: Document, format: str) -> bytes:
    """The content of the document's file in one of `FORMATS`."""
    check_formats(format)
    module, function = _RENDERERS[format]
    return getattr(import_module(f".{module}", __name__), function)(document)


def write(document: Document, format: str, path: Path | str) -> None:
    """Write the document to `path`, whole or not at all."""
    write_whole(Path(path), render(document, format))
