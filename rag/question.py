"""A question taken apart: whose figures, for when, and what it is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..vision.errors import CrossfootError
from .companies import named_filings
from .records import Filing
from .terms import is_chinese, sentences, words
from .vocabulary import ITEMS, Term, mentions, opens_with, terms
from .when import When, read_when

MAX_LENGTH = 2000

Wants = Literal["figure", "prose", "computed", "verdict"]

_SPENT = words("cost expense")
_PAID = words("cash paid")
_ARITHMETIC = re.compile(r"[=+*÷×]|\s/\s|->")
_VERDICT = re.compile(
    r"\s*(is|are|was|were|does|do|did|has|have|had|will)\b|.*(是否|有没有|吗)", re.I
)


@dataclass(frozen=True, slots=True)
class Question:
    """`filings` are those of the companies `named`, or all that may be used if it names none.

    `subject` is what remains of the text without company, time, statement and politeness;
    `spoken` still has the last two.
    """

    text: str
    filings: tuple[Filing, ...]
    named: bool
    when: When
    subject: tuple[Term, ...]
    wants: Wants
    spoken: tuple[Term, ...] = ()
    statement: str | None = None
    entity: str | None = None
    currency: str | None = None
    spending: bool = False

    @property
    def chinese(self) -> bool:
        return is_chinese(self.text)

    @property
    def home(self) -> str | None:
        """The statement that answers it, if it asks for a standard line and names no part."""
        named = [it for it in self.subject if it.kind in ("word", "item") or it.key == "paid"]
        plain = len(named) == 1 and named[0].kind == "item" and not self.statement
        return ITEMS[named[0].key].home if plain else None

    @property
    def required(self) -> list[Term]:
        """The terms that whatever answers it has to say."""
        return [term for term in self.subject if term.kind != "optional"]


def read_question(text: str, filings: Sequence[Filing]) -> Question:
    text = " ".join(text.split())
    if not text:
        raise CrossfootError("The question is empty.")
    if len(text) > MAX_LENGTH:
        raise CrossfootError(
            f"The question has {len(text):,} characters; the limit is {MAX_LENGTH:,}."
        )
    named, rest = named_filings(text, filings)
    first, *others = sentences(rest) or [""]
    asked = " ".join([first, *(it for it in others if not _is_instruction(it))])
    when, asked = read_when(asked)
    said = terms(asked, "asking")
    # An instruction may still say where to look, and in what currency.
    setting = {term.kind: term.key for term in (*terms(rest), *said)}
    spending = any(term.kind == "spending" or term.key == "paid" for term in said)
    return Question(
        text=text,
        filings=tuple(named or filings),
        named=bool(named),
        when=when,
        subject=_subject(said),
        wants=_wants(asked, text, when),
        spoken=terms(asked),
        statement=setting.get("statement"),
        entity=setting.get("entity"),
        currency=setting.get("currency"),
        spending=spending,
    )


def _is_instruction(sentence: str) -> bool:
    """Whether a sentence only says how to answer, as "Round to two decimals" does."""
    narrows = read_when(sentence)[0] != When() or mentions(sentence, "qualifier")
    return opens_with(sentence, "instruction") and not narrows


def _subject(said: Sequence[Term]) -> tuple[Term, ...]:
    subject = [term for term in said if term.kind in ("word", "item", "minor", "optional")]
    required = [term for term in subject if term.kind != "optional"]
    for key, item in ITEMS.items():
        if len(required) == 1 and any(tuple(words(it)) == required[0].said for it in item.alone):
            return (Term("item", key, item.names[0]),)
    # "The cash paid for buybacks" and "R&D costs" ask for no more than their items do.
    for item in [ITEMS[term.key] for term in subject if term.kind == "item"]:
        if item.spent:
            implied = _SPENT + (_PAID if item.cash else [])
            subject = [term for term in subject if term.key not in implied]
    # "The Japan segment" asks for no more than "Japan" does.
    if any(term.kind == "word" for term in subject):
        subject = [term for term in subject if term.key != "segment"]
    return tuple(subject)


def _wants(asked: str, text: str, when: When) -> Wants:
    if _VERDICT.match(text):
        return "verdict"
    if mentions(asked, "cause"):
        return "prose"
    if when.several or mentions(asked, "computed") or _ARITHMETIC.search(asked):
        return "computed"
    return "prose" if mentions(asked, "prose") and not mentions(asked, "figure") else "figure"
