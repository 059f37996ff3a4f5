"""Answers from running text. The sentence is always quoted, and no digit is the model's own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..pipeline import numerals
from ..vision import Model
from .choosing import passage_scores
from .companies import identity, name_terms
from .question import Question
from .records import Found
from .results import Answer
from .search import search
from .store import Store
from .terms import sentences, spellings, words
from .vocabulary import (
    ITEMS,
    Term,
    content_words,
    mentions,
    opens_with,
    phrases_in,
    spellings_of,
    terms,
    unsaid,
)
from .when import When, read_when
from .wording import declined, prose_text, quote

PASSAGES = 20
MAX_STATEMENTS = 500
# The model chooses among this many. Where more fit, the question's words do not single one out.
SENTENCES = 4
MAX_SENTENCE = 700
REPLY_TOKENS = 60
# The share of a question's terms that a sentence must say, where the question asks for words.
COVERAGE = 0.75

PROMPT = """\
Passage: {passage}

Question: {question}
Answer briefly by copying the words from the passage. No numbers."""

_NUMBER = re.compile(
    rf"(?<![A-Za-z\d.,(−–-])(?:{numerals.CURRENCY_SIGN} ?)?\d(?:[\d,]*\d)?(?:\.\d+)?"
    r"(?: ?(?:%|percent\b|(?:thousand|million|billion|trillion)\b|[万亿]元?|元))?(?![A-Za-z\d-])"
)
_AFTERTHOUGHT = re.compile(
    r"(?:, (?:with|whom?|of (?:whom|which)|including|compared)\b|，其中|，同比).*"
)
_ENDED = re.compile(r"[.;!。；！][”\"’)）]*$")
_LINKS = content_words("because due 因为 由于 是")


@dataclass(frozen=True, slots=True)
class _Evidence:
    found: Found
    sentence: str
    coverage: float


def read_passages(store: Store, question: Question, model: Callable[[], Model]) -> Answer | None:
    """An answer that rests on one sentence. None if no sentence says enough of the question."""
    if number := _wants_a_number(question):
        # A sentence that states the figure has every word of the question, but need not rank high.
        every = [spellings_of(term) for term in question.required]
        ids = store.matching(question.filings, every, MAX_STATEMENTS, every=True, rows=False)
        passages = store.passages(question.filings, ids)
    else:
        passages = [found for found, _ in search(store, question, PASSAGES, prose=True)]
    wanted = _wanted(question, [found.passage.text for found in passages])
    evidence = [
        _Evidence(found, sentence, coverage)
        for found in passages
        for sentence in sentences(found.passage.text)
        if (coverage := _coverage(question, wanted, found, sentence)) >= COVERAGE
    ]
    if question.wants == "figure":
        evidence = [it for it in evidence if it.coverage == 1]
    if len({identity(it.found.filing) for it in evidence}) > 1 and not question.named:
        return declined(question, "company", [it.found.citation for it in evidence])
    if question.when.year is None:
        latest = max((it.found.filing.year or 0 for it in evidence), default=0)
        evidence = [it for it in evidence if it.found.filing.year in (None, latest)]
    if number:
        return _stated_figure(question, evidence)
    evidence = [it for it in evidence if _is_about_the_time(question, it)]
    specific = mentions(question.text, "cause") or mentions(question.text, "when")
    if not specific and len({it.sentence for it in evidence if it.coverage == 1}) > SENTENCES:
        return declined(question, "scattered")
    return _written(question, evidence, model()) if evidence else None


def _wanted(question: Question, texts: Sequence[str]) -> dict[Term, bool]:
    """The question's terms, less those that only ask, and whether each is indispensable.

    Line items and names are. So is a word that none of the passages has: it may well be the name
    of another company.
    """
    asking = " ".join(phrases_in(question.text, "prose") | phrases_in(question.text, "cause"))
    names = words(" ".join(re.findall(r"\b[A-Z][\w&]+", question.text)))
    wanted = [term for term in question.required if term.key not in asking.split()]
    absent = unsaid(wanted, [term for text in texts for term in terms(text)])
    return {term: term.kind == "item" or term.key in names or term in absent for term in wanted}


def _coverage(question: Question, wanted: dict[Term, bool], found: Found, sentence: str) -> float:
    if len(sentence) > MAX_SENTENCE or not _ENDED.search(sentence):
        return 0
    if not _is_of_the_kind(question, sentence):
        return 0
    if mentions(question.text, "cause"):
        sentence = _effect(sentence)
    asked, said = list(wanted), terms(sentence)
    if len(unsaid(asked, said)) == len(asked):
        return 0
    missing = unsaid(asked, (*said, *terms(found.passage.context)))
    return 0 if any(wanted[term] for term in missing) else 1 - len(missing) / len(asked)


def _is_of_the_kind(question: Question, sentence: str) -> bool:
    """Whether a sentence gives a cause, or a time, where one is asked for, and states a fact."""
    asked = question.text
    return (
        (mentions(sentence, "because") or not mentions(asked, "cause"))
        and (not mentions(asked, "when") or read_when(sentence)[0] != When())
        and (mentions(asked, "risk") or not mentions(sentence, "hypothetical"))
    )


def _effect(sentence: str) -> str:
    """What stands before "due to": "Americas sales fell due to Mac" does not explain Mac's."""
    said = spellings(sentence)
    ends = (end for end in range(len(said)) if opens_with(" ".join(said[end:]), "because"))
    return " ".join(said[: next(ends, None)]) or sentence


def _is_about_the_time(question: Question, evidence: _Evidence) -> bool:
    """A sentence that names no year is about its filing's."""
    asked, filing = question.when, evidence.found.filing
    said, _ = read_when(f"{evidence.found.passage.context} {evidence.sentence}")
    if asked.quarter and asked.quarter != said.quarter:
        return False
    if asked.year in (None, filing.year):
        return said.year is None or not asked.year or str(asked.year) in evidence.sentence
    return said.year == asked.year and not said.several


def _written(question: Question, evidence: Sequence[_Evidence], model: Model) -> Answer:
    """The model picks the sentence, and puts its answer in a few words."""
    evidence = sorted(evidence, key=lambda it: -it.coverage)[:SENTENCES]
    scores = passage_scores(model, question.text, [it.sentence for it in evidence])
    _, best = max(zip(scores, evidence, strict=True), key=lambda it: it[0] + it[1].coverage)
    prompt = PROMPT.format(passage=best.sentence, question=question.text)
    reply = model.generate(prompt, max_tokens=REPLY_TOKENS).strip()
    supported = is_supported(reply, best.sentence, question)
    text = prose_text(question, best.found.filing, reply if supported else None, best.sentence)
    return Answer("answered", text, citations=(best.found.citation,))


def is_supported(reply: str, sentence: str, question: Question) -> bool:
    """Whether a reply is whole, holds no figure, and adds one unbroken stretch of the sentence.

    Words picked from here and there could turn "partly offset by" into a cause.
    """
    given = {*content_words(question.text), *_LINKS}
    added, source = (
        " ".join(word for word in content_words(text) if word not in given)
        for text in (reply, sentence)
    )
    return (
        reply.endswith((".", "。"))
        and reply != sentence
        and not any(map(str.isnumeric, reply.replace(str(question.when.year), "")))
        and not mentions(reply, "numeral")
        and bool(unsaid(terms(reply), terms(question.text)))
        and f" {added} " in f" {source} "
        and phrases_in(reply, "negation") == phrases_in(sentence, "negation")
    )


def _wants_a_number(question: Question) -> bool:
    """A bare subject, such as "warranty claims 2022", is taken to ask for its amount."""
    items = [ITEMS[term.key] for term in question.subject if term.kind == "item"]
    is_open = mentions(question.text, "open") and question.when.year is None
    return question.wants == "figure" and (
        mentions(question.text, "figure")
        or mentions(question.text, "percent")
        or not (is_open or (items and all(item.prose for item in items)))
    )


def _stated_figure(question: Question, evidence: Sequence[_Evidence]) -> Answer | None:
    """The figure, if sentences that speak of nothing else state that one and no other."""
    stated = [(it, figure) for it in evidence if (figure := _only_figure(question, it))]
    if len({figure for _, figure in stated}) != 1:
        return None
    best, figure = stated[0]
    money = "per_share" if mentions(question.text, "per_share") else "currency"
    return Answer(
        "answered",
        quote(question, best.found.filing, best.sentence),
        figure.number * (figure.scale or 1),
        "percent" if figure.suffix == "%" else money if figure.sign else "count",
        citations=(best.found.citation,),
    )


def _only_figure(question: Question, evidence: _Evidence) -> numerals.Numeral | None:
    asked, filing = question.when, evidence.found.filing
    said, rest = read_when(_AFTERTHOUGHT.sub("", evidence.sentence))
    found = _NUMBER.findall(rest)
    if len(found) != 1 or said.several or question.currency or question.entity:
        return None
    stated = said.year or filing.year, said.quarter, said.months or 12
    if asked.year and stated != (asked.year, asked.quarter, asked.months or 12):
        return None
    if (asked.month and said.month != asked.month) or (filing.interim and not said.year):
        return None
    figure = numerals.parse(found[0].replace("percent", "%"))
    if figure is None or (figure.suffix == "%") != mentions(question.text, "percent"):
        return None
    rest = rest.replace(found[0], " ")
    if mentions(rest, "loss") or mentions(rest, "numeral") or "(" in rest:
        return None  # its sign or scale is not in the figure itself
    subject = terms(rest, "framing")
    extra = unsaid(subject, [*question.subject, *name_terms(filing)])
    if unsaid(question.required, subject) or any(it.kind in ("word", "item") for it in extra):
        return None
    return figure._replace(sign="¥") if found[0].endswith("元") else figure
