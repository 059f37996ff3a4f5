"""The model's part in picking a row or a passage. It scores text, never ids or letters."""

from collections.abc import Sequence

import numpy as np

from ..vision import Model

REPLY_TOKENS = 96

ROW_PROMPT = """\
Question: {question}
Which line of the financial statements answers this question? Choose one of: {rows}."""

PASSAGE_PROMPT = """\
Write a question that this passage answers.

Passage: {passage}"""


def row_odds(model: Model, question: str, labels: Sequence[str]) -> list[float]:
    """How likely the model is to reply with each label, summing to 1 at most."""
    # The model favours whichever label is listed first, so it sees both orders.
    prompts = [
        ROW_PROMPT.format(question=question, rows="; ".join(order))
        for order in (labels, labels[::-1])
    ]
    if not model.gives_logits:
        reply = model.generate(prompts[0], max_tokens=REPLY_TOKENS).casefold()
        named = max((it for it in labels if it.casefold() in reply), key=len, default=None)
        return [float(label == named) for label in labels]
    scores = np.sum([model.score(prompt, labels) for prompt in prompts], axis=0)
    odds = np.exp(scores - scores.max())
    return (odds / odds.sum()).tolist()


def passage_scores(model: Model, question: str, passages: Sequence[str]) -> list[float]:
    """How likely each passage makes the question, as a mean log-probability per token."""
    if not model.gives_logits or len(passages) == 1:
        return [0.0] * len(passages)
    return [model.score(PASSAGE_PROMPT.format(passage=it), [question])[0] for it in passages]
