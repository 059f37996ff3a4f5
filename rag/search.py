"""Search: keywords, embeddings and table labels each rank the passages, and the ranks are fused."""

from collections import defaultdict

from . import embedding
from .lookup import matches
from .question import Question
from .records import Filing, Found
from .store import Alternatives, Store
from .vocabulary import content_words, han_pairs, spellings_of

DEPTH = 100
# Reciprocal rank fusion: a passage at rank r (from 0) gains weight * FUSION / (FUSION + r).
FUSION = 10
KEYWORDS, MEANING, LABELS = 0.32, 0.22, 0.46
# Below this cosine a passage has nothing to do with the query.
MIN_SIMILARITY = 0.3
# What is left of the score of a passage from a filing for another year than the one asked.
OTHER_YEAR = 0.5


def search(
    store: Store, question: Question, limit: int, *, prose: bool = False, meaning: bool = True
) -> list[tuple[Found, float]]:
    """The best passages with scores from 0 to 1. With `prose`, no table rows.

    Without `meaning`, embeddings are left out.
    """
    depth = max(DEPTH, limit)
    rows = False if prose else None
    rankings = [
        (KEYWORDS, store.matching(question.filings, keywords(question), depth, rows=rows)),
        (MEANING, _by_meaning(store, question)[:depth] if meaning else []),
        (LABELS, [] if prose else [it.fact.row for it in matches(store, question) if it.timely]),
    ]
    scores: dict[int, float] = defaultdict(float)
    for weight, ranking in rankings:
        for rank, key in enumerate(dict.fromkeys(ranking)):
            scores[key] += weight * FUSION / (FUSION + rank)
    found = store.passages(question.filings, list(scores))
    scored = [(it, scores[it.id] * _timeliness(question, it.filing)) for it in found]
    return sorted(scored, key=lambda it: -it[1])[:limit]


def keywords(question: Question) -> list[Alternatives]:
    """Each term with its synonyms. Chinese characters go in pairs."""
    subject = question.subject
    if not question.required:
        return [[[word]] for word in content_words(question.text)]
    pairs = han_pairs(subject)
    paired = {character for pair in pairs for character in pair}
    whole = [spellings_of(term) for term in dict.fromkeys(subject) if term.key not in paired]
    return [*whole, *([pair] for pair in pairs)]


def _by_meaning(store: Store, question: Question) -> list[int]:
    if question.chinese:
        return []
    (query,) = embedding.embed([question.text])
    scored: list[tuple[float, int]] = []
    for filing in question.filings:
        vectors = store.vectors(filing)
        if vectors is None or vectors.model != embedding.MODEL:
            passages = store.passages([filing])
            vectors = embedding.embed_passages({it.id: it.passage for it in passages})
            store.put_vectors(filing, vectors)
        scored += zip(embedding.similarities(vectors, query), vectors.ids, strict=True)
    return [key for score, key in sorted(scored, reverse=True) if score >= MIN_SIMILARITY]


def _timeliness(question: Question, filing: Filing) -> float:
    year, own = question.when.year, filing.period
    if year is None or own is None or year in (own.fiscal_year, own.end and own.end.year):
        return 1
    return OTHER_YEAR
