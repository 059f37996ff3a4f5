"""Files to documents: words, layout, tables, typed figures and footing."""

from typing import TYPE_CHECKING, Any

from .. import vision as vision  # importing it turns off the telemetry of the libraries below
from .sources.suffixes import SUFFIXES

if TYPE_CHECKING:
    from .extraction import extract

__all__ = ["SUFFIXES", "extract"]


def __getattr__(name: str) -> Any:
    """PyMuPDF takes a while to import, and searching a library does not need it."""
    if name != "extract":
        raise AttributeError(name)
    from .extraction import extract

    return extract
