"""A line's phrases to the entries of a table row: one figure each, with its signs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..layout.phrases import MARK_SIZE, NOTE_MARK, Line, Phrase, raise_mark, spell, superscript
from ..numerals import CURRENCY_SIGN, DASHES, is_amount, is_figure
from ..sheet import Word

FIGURE_GAP = 0.42  # ems; figures further apart than a space are in different columns
DASH_GAP = 0.68  # ems; a dash any nearer marks a range or a sign
SIGN_REACH = 2.5  # ems; how far a closing sign may hang from its figure

_OPENER = re.compile(rf"{CURRENCY_SIGN}\(?|\({CURRENCY_SIGN}?|[△▲]")
_CLOSER = re.compile(r"\)?%\)?|\)|\)?(?:pts?|bps?|ppts?|x)\.?|[⁰-⁹¹²³⁽⁾]+|\([a-z]\)")
_BULLET = re.compile("[•●◦▪\ue000-\uf8ff]")
_MARKS = frozenset(f"{DASHES}+*")
_FUSED = re.compile(r"(?<=[\d)%—])(?=\$)|(?<=\d\))(?=\(\d[\d,.])")
_PIECE = re.compile(rf"[\d.,()%+$€£¥{DASHES}]+")


def split_entries(line: Line) -> list[Phrase]:
    """Part figures that were set close together, and rejoin signs that were set apart."""
    last = line.phrases[-1].words[-1].text
    if len(line.phrases) == 1 and not (_is_piece(last) and last[-1] not in ".,"):
        return line.phrases
    entries: list[Phrase] = []
    for phrase in line.phrases:
        if _FUSED.search(phrase.text):
            phrase = Phrase([part for word in phrase.words for part in _unfused(word)])
        for piece in _parted(phrase) if len(phrase.words) > 1 else (phrase,):
            if piece.size < MARK_SIZE * line.size and NOTE_MARK.fullmatch(piece.text):
                piece = Phrase([replace(piece.words[0], text=superscript(piece.text))])
            if entries and _belong_together(entries[-1], piece):
                entries[-1] = Phrase(entries[-1].words + piece.words)
            else:
                entries.append(piece)
    return entries


def _is_piece(text: str) -> bool:
    return bool(is_figure(text) or _PIECE.fullmatch(text) or _CLOSER.fullmatch(text))


def _unfused(word: Word) -> Iterator[Word]:
    """In a full row, a figure touches the sign that opens the next."""
    step, x = (word.x1 - word.x0) / len(word.text), word.x0
    for text in _FUSED.split(word.text):
        yield replace(word, x0=x, x1=x + step * len(text), text=text)
        x += step * len(text)


def _parted(phrase: Phrase) -> list[Phrase]:
    words = phrase.words
    start = len(words)
    while start and _is_piece(words[start - 1].text):
        start -= 1
    runs: list[list[Word]] = [words[:start]] if start else []
    for index in range(start, len(words)):
        if index and not _starts_entry(
            runs[-1], words[index:], after_label=len(runs) == 1 <= start
        ):
            runs[-1].append(words[index])
        else:
            runs.append([words[index]])
    return [Phrase(run) for run in runs] if len(runs) > 1 else [phrase]


def _starts_entry(run: list[Word], rest: list[Word], *, after_label: bool) -> bool:
    word = rest[0]
    gap = (word.x0 - run[-1].x1) / word.size
    if gap < 0.1:
        return not after_label and bool(_FUSED.search(run[-1].text[-2:] + word.text))
    if _OPENER.fullmatch(word.text) and word.text != "(":
        return len(rest) == 1 or not after_label or gap > FIGURE_GAP
    if after_label:
        several = len(rest) > 1 and all(is_amount(w.text) and len(w.text) > 1 for w in rest)
        several = several and not is_figure(spell(rest)) and run[-1].text[-1] != ","
        return several or (gap > DASH_GAP and is_amount(word.text))
    if word.text in _MARKS or run[-1].text in _MARKS:
        return gap > DASH_GAP
    return gap > FIGURE_GAP or (
        is_figure(spell(run)) and is_figure(word.text) and not is_figure(spell([*run, word]))
    )


def _belong_together(left: Phrase, right: Phrase) -> bool:
    if _BULLET.fullmatch(left.text):
        return (
            not right.figure
            and len(right.text) > 1
            and right.x0 - left.x1 < SIGN_REACH * right.size
        )
    if len(left.text) <= 4 and _OPENER.fullmatch(left.text):
        return (
            not right.text[0].isalpha() and not _OPENER.fullmatch(right.text)
        ) or right.text == "("
    if len(right.text) > 5 or right.x0 - left.x1 > SIGN_REACH * left.size:
        return False
    if len(right.words) == 1 and raise_mark(left.words[-1], right.words[0]):
        return True
    return bool(_CLOSER.fullmatch(right.text)) and (left.figure or _is_piece(left.words[-1].text))
