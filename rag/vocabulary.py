"""Words to terms: what `vocabulary.toml` knows, and when two phrases say the same."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from .terms import is_han, words

Words = tuple[str, ...]

_DATA: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_FUNCTION = frozenset(word for text in _DATA["words"]["function"] for word in words(text))


class Term(NamedTuple):
    """A word, or a phrase that the vocabulary knows, as it was `said`.

    `kind` is "word" or the part of the vocabulary that lists it. Synonyms share their `key`.
    """

    kind: str
    key: str
    said: Words


@dataclass(frozen=True, slots=True)
class Item:
    names: tuple[Words, ...]
    home: str | None = None
    alone: Sequence[str] = ()
    spent: bool = False
    cash: bool = False
    prose: bool = False
    unit: str | None = None


def content_words(text: str) -> Words:
    return tuple(word for word in words(text) if word not in _FUNCTION)


ITEMS = {
    f"@{key}": Item(**{**item, "names": tuple(map(content_words, item["names"]))})
    for key, item in _DATA["items"].items()
}


def listed(name: str) -> list[str]:
    """One of the vocabulary's word lists, as written."""
    return _DATA["words"][name]


@lru_cache(maxsize=50_000)
def phrases_in(text: str, name: str) -> frozenset[str]:
    """The phrases of a word list that a text holds, as stems."""
    said = f" {' '.join(words(text))} "
    return frozenset(phrase for phrase in _phrases(name) if f" {phrase} " in said)


def mentions(text: str, name: str) -> bool:
    return bool(phrases_in(text, name))


def opens_with(text: str, name: str) -> bool:
    said = f"{' '.join(words(text))} "
    return any(said.startswith(f"{phrase} ") for phrase in _phrases(name))


@lru_cache(maxsize=50_000)
def terms(text: str, extra: str = "filler") -> tuple[Term, ...]:
    """The terms of a text, less the fillers and the phrases of the word list `extra`."""
    found = _longest_first(content_words(text), extra)
    return tuple(term for term in found if term.kind != "filler")


def spellings_of(term: Term) -> Sequence[Words]:
    """The ways in which a document may say a term."""
    return ITEMS[term.key].names if term.kind == "item" else [term.said]


def unsaid(wanted: Sequence[Term], said: Sequence[Term]) -> list[Term]:
    """The terms of `wanted` that `said` lacks.

    A Chinese character means little alone, so it counts as said only together with a neighbour,
    if it has any. A line item is said by any of its names, but not by its words scattered about.
    """
    keys = {term.key for term in said}
    spelled = [word for term in said for word in term.said]
    singles, pairs = set(spelled), set(pairwise(spelled))
    missing = []
    for index, term in enumerate(wanted):
        if term.kind == "item":
            present = term.key in keys
        elif beside := han_pairs(wanted[max(index - 1, 0) : index + 2]):
            present = not pairs.isdisjoint(beside)
        else:
            present = singles.issuperset(term.said)
        if not present:
            missing.append(term)
    return missing


def han_pairs(phrase: Sequence[Term]) -> list[tuple[str, str]]:
    """Neighbouring Chinese characters that are no part of a known phrase."""
    return [
        (left.key, right.key)
        for left, right in pairwise(phrase)
        if left.kind == right.kind == "word" and is_han(left.key) and is_han(right.key)
    ]


def _longest_first(said: Words, extra: str) -> Iterator[Term]:
    lexicon, start = _lexicon(extra), 0
    while start < len(said):
        ends = range(min(len(said), start + _longest_phrase(said[start], extra)), start, -1)
        phrase = next((said[start:end] for end in ends if said[start:end] in lexicon), None)
        if phrase:
            yield Term(*lexicon[phrase], phrase)
        else:
            yield Term("word", said[start], (said[start],))
        start += len(phrase) if phrase else 1


@cache
def _phrases(name: str) -> tuple[str, ...]:
    return tuple(" ".join(words(text)) for text in listed(name))


@cache
def _lexicon(extra: str) -> dict[Words, tuple[str, str]]:
    def entries(kind: str, texts: Iterable[str], key: str = "") -> dict[Words, tuple[str, str]]:
        return {said: (kind, key or " ".join(said)) for said in map(content_words, texts)}

    lexicon: dict[Words, tuple[str, str]] = {}
    for kind in ("filler", "optional", "minor", "spending"):
        lexicon |= entries(kind, listed(kind))
    for kind in ("statement", "entity", "currency"):
        for key, texts in _DATA[kind].items():
            lexicon |= entries(kind, texts, key)
    for key, item in ITEMS.items():
        lexicon |= dict.fromkeys(item.names, ("item", key))
    return lexicon | entries("filler", listed(extra))


@lru_cache(maxsize=50_000)
def _longest_phrase(first: str, extra: str) -> int:
    return max((len(said) for said in _lexicon(extra) if said[0] == first), default=1)
