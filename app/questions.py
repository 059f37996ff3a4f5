"""A file of questions, one JSON object a line."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from ..vision.errors import CrossfootError


class Query(NamedTuple):
    id: Any
    text: str
    docs: list[str]


def read_questions(path: Path, docs: list[str], *, scoped: bool) -> list[Query]:
    """Every line is checked before any is answered. A line without `id` gets its number."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise CrossfootError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CrossfootError(f"{path} is not UTF-8 text.") from error
    queries = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except ValueError:
            fields = None
        if not isinstance(fields, dict) or not isinstance(fields.get("question"), str):
            raise CrossfootError(f'{path}, line {number}: expected a JSON object with "question".')
        own = (fields.get("docs") or []) if scoped else []
        if not isinstance(own, list) or not all(isinstance(name, str) for name in own):
            raise CrossfootError(f'{path}, line {number}: "docs" must be a list of names.')
        queries.append(Query(fields.get("id", number), fields["question"], [*docs, *own]))
    return queries
