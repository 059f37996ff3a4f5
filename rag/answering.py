"""From a question to an answer: a table's figure, else a quoted sentence, else `not_found`."""

from collections.abc import Callable
from dataclasses import replace

from ..vision import Model
from .companies import identity
from .lookup import look_up
from .prose import read_passages
from .question import Question
from .results import Answer
from .search import search
from .store import Store
from .wording import MAX_NEAREST, declined


def answer(store: Store, question: Question, model: Callable[[], Model]) -> Answer:
    """`model` is called only when there is something to choose or to write."""
    if not question.filings:
        return declined(question, "empty")
    result = _attempt(store, question, model)
    if result.status == "answered" or result.nearest:
        return result
    nearest = search(store, question, MAX_NEAREST, meaning=question.wants == "prose")
    return replace(result, nearest=tuple(found.citation for found, _ in nearest))


def _attempt(store: Store, question: Question, model: Callable[[], Model]) -> Answer:
    if question.wants == "verdict":
        return declined(question, "verdict")
    if question.wants == "prose":
        return read_passages(store, question, model) or declined(question, "absent")
    if question.named and len({identity(filing) for filing in question.filings}) > 1:
        return declined(question, "company")
    # A ratio or a change that the report prints is looked up like any other figure.
    if not question.when.several and (printed := look_up(store, question, model)):
        return printed
    if question.wants == "computed":
        return declined(question, "computed")
    return read_passages(store, question, model) or declined(question, "absent")
