"""The model's part in picking a row or a passage. It scores text, never ids or letters."""

from collections.abc import Sequence

import numpy as np

from ..vision import Model

ROW_PROMPT = """\
Pick the row of a financial report that answers the question. Reply with the row's label only.

Rows:
{rows}

Question: {question}"""

PASSAGE_PROMPT = """\
Write a question that this passage answers.

Passage: {passage}"""


def row_odds(model: Model, question: str, labels: Sequence[str]) -> list[float]:
    """How likely the model is to reply with each label, summing to 1."""
    prompt = ROW_PROMPT.format(rows="\n".join(labels), question=question)
    if not model.gives_logits:
        reply = model.generate(prompt, max_tokens=96).strip().casefold()
        return [float(reply == label.casefold()) for label in labels]
    # Labels differ in length, and the mean per token of a copied label is near nil for all.
    scores = np.array(model.score(prompt, labels)) * [len(label.split()) + 1 for label in labels]
    odds = np.exp(scores - scores.max())
    return (odds / odds.sum()).tolist()


def passage_scores(model: Model, question: str, passages: Sequence[str]) -> list[float]:
    """How likely each passage makes the question, as a mean log-probability per token."""
    if not model.gives_logits or len(passages) == 1:
        return [0.0] * len(passages)
    return [model.score(PASSAGE_PROMPT.format(passage=it), [question])[0] for it in passages]
