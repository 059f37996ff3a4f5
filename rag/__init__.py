"""A library of documents, with search and cited answers."""

from .library import Library
from .records import Filing
from .results import Answer, Citation, Hit

__all__ = ["Answer", "Citation", "Filing", "Hit", "Library"]
