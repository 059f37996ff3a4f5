"""What searching and asking return. `dataclasses.asdict` of each is its JSON form."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ..pipeline.document import Unit
from ..pipeline.geometry import Box


@dataclass(frozen=True, slots=True)
class Citation:
    """A place in a document, and the text that stands there."""

    doc: str
    page: int | None
    bbox: Box | None
    quote: str


@dataclass(frozen=True, slots=True)
class Hit:
    """A paragraph or a table row. `score` runs from 0 to 1 and compares hits of one search only."""

    doc: str
    page: int | None
    bbox: Box | None
    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Answer:
    """`value` is the one number asked for, in base units.

    A `not_found` answer cites nothing: its text says what was missing, and `nearest` holds the
    places worth a look.
    """

    status: Literal["answered", "not_found"]
    text: str
    value: Decimal | None = None
    unit: Unit | None = None
    currency: str | None = None
    formula: str | None = None
    citations: tuple[Citation, ...] = ()
    nearest: tuple[Citation, ...] = ()
