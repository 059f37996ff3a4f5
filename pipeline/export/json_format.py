"""A Document as JSON, and back without loss.

The JSON has the fields of the dataclasses. A figure is a JSON number with all its digits: it never
passes through a float.
"""

import json
from dataclasses import fields
from datetime import date
from decimal import Decimal
from typing import Any

import orjson

from ...vision.errors import CrossfootError
from ..document import Block, Cell, Check, Document, Page, Period, Table
from ..geometry import Box

FORMAT_VERSION = 1

Json = dict[str, Any]


def to_json(document: Document) -> bytes:
    content = {field.name: getattr(document, field.name) for field in fields(document)}
    return orjson.dumps(
        {"format_version": FORMAT_VERSION, **content},
        default=_encode,
        option=orjson.OPT_APPEND_NEWLINE,
    )


def from_json(data: bytes | str) -> Document:
    """The Document that `to_json` wrote."""
    try:
        content = json.loads(data, parse_float=Decimal)
        version = content.pop("format_version")
        if version != FORMAT_VERSION:
            raise CrossfootError(
                f"This JSON has format version {version}; "
                f"this release reads version {FORMAT_VERSION}."
            )
        return _build(Document, content)
    except (ValueError, KeyError, TypeError, AttributeError, ArithmeticError) as error:
        raise CrossfootError(f"This is not a document in Crossfoot's JSON: {error}") from error


def _encode(value: object) -> object:
    if isinstance(value, Box):
        return tuple(value)
    if isinstance(value, Decimal):
        return orjson.Fragment(f"{value:f}")
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _build(kind: type, content: Json) -> Any:
    for name, value in content.items():
        if value is not None and name in _DECODERS:
            content[name] = _DECODERS[name](value)
    return kind(**content)


def _each(kind: type) -> Any:
    return lambda items: tuple(_build(kind, item) for item in items)


def _slots(slots: list[list[int]]) -> tuple[tuple[int, ...], ...]:
    return tuple(map(tuple, slots))


# A field's name has one meaning in all the dataclasses. Those not listed need no conversion.
_DECODERS: dict[str, Any] = {
    "pages": _each(Page),
    "blocks": _each(Block),
    "tables": _each(Table),
    "cells": _each(Cell),
    "checks": _each(Check),
    "period": lambda period: _build(Period, period),
    "bbox": lambda edges: Box(*map(float, edges)),
    "width": float,
    "height": float,
    "indent": float,
    "end": date.fromisoformat,
    "value": Decimal,
    "difference": Decimal,
    "row_path": tuple,
    "col_path": tuple,
    "total": tuple,
    "parts": _slots,
    "subtracted": _slots,
}
