"""The words of financial reports, read from `vocabulary.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

_WORDS: dict[str, dict[str, list[str]]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text("utf-8")
)


@cache
def pattern(name: str, group: str = "terms") -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{term})" for term in _WORDS[group][name]), re.IGNORECASE)


@lru_cache(maxsize=16384)
def says(text: str, term: str) -> bool:
    """Whether the text has one of the wordings of a term."""
    return bool(pattern(term).search(text))


@lru_cache(maxsize=8192)
def which(text: str, group: str) -> str | None:
    """The first name in a group that the text has a wording of."""
    return next((name for name in _WORDS[group] if pattern(name, group).search(text)), None)


@lru_cache(maxsize=1024)
def statement_named(text: str) -> str | None:
    """The statement that a title names. Spaces do not count: link anchors leave stray ones."""
    squeezed = "".join(text.split())
    return next(
        (
            name
            for name, titles in _WORDS["statement_titles"].items()
            if re.search(
                "|".join(titles).replace(" ?", "").replace(" ", ""), squeezed, re.IGNORECASE
            )
        ),
        None,
    )
