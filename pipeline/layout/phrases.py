"""Words to phrases, and phrases to lines. Distances are in ems: units of the font size."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..geometry import Box, Placed
from ..numerals import SUPERSCRIPTS, is_figure
from ..sheet import Word

PHRASE_GAP = 0.75  # wider than any space between words, even in justified or typewritten text
SPACE = 0.06  # narrower than any space between words
HAIR = 0.15  # a distance that no reader sees
SAME_LINE = 0.5  # share of the smaller height by which two things on one line overlap
MARK_SIZE = 0.85  # a footnote mark is smaller than this share of its text
MARK_RISE = 0.15  # and is raised by this much
WIDEST_SPACE = 2.5  # in a loosely justified line
PROSE_WORDS = 5
PROSE_WIDTH = 11.0

CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_CJK_GAP = re.compile(f"(?<=[{CJK}]) (?=[{CJK}])|(?<=[0-9]) (?=[年月日])")
_CJK_CHAR = re.compile(f"[{CJK}]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MARK = re.compile(r"(\(?\d{1,2}\)?,?)+|[()]")
_RAISED = str.maketrans("0123456789()", SUPERSCRIPTS, ",")
NOTE_MARK = re.compile(r"\(\w\)")
LIST_MARKER = re.compile(
    r"[•●○◦▪■□◆◇►▸‣·∙➢✓✔☐☒*†‡\ue000-\uf8ff–-]|o|\(?(\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]"
    r"|\[\d{1,3}\]"
)


class Phrase:
    """Words set as one run of text."""

    __slots__ = ("bold", "figure", "size", "text", "words", "x0", "x1", "y0", "y1")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        first, last = words[0], words[-1]
        body = first if first.size >= last.size else last
        self.x0, self.x1, self.y0, self.y1 = first.x0, last.x1, body.y0, body.y1
        self.size, self.bold = body.size, first.bold and body.bold and words[len(words) // 2].bold
        self.text = spell(words)
        self.figure = is_figure(self.text)

    @property
    def middle(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def prose(self) -> bool:
        """Whether it is long enough to be a line of running text."""
        if self.x1 - self.x0 < PROSE_WIDTH * self.size:
            return False
        return len(self.words) >= PROSE_WORDS or bool(_CJK_CHAR.search(self.text))


class Line:
    """Phrases side by side, from left to right."""

    __slots__ = ("phrases", "size", "x0", "x1", "y0", "y1")

    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        body = max(phrases, key=lambda phrase: phrase.x1 - phrase.x0)
        self.x0, self.x1 = phrases[0].x0, phrases[-1].x1
        self.y0, self.y1, self.size = body.y0, body.y1, body.size

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def bold(self) -> bool:
        return all(phrase.bold for phrase in self.phrases)


def spell(words: Sequence[Word]) -> str:
    """The text of words on one line."""
    text = words[0].text
    for before, word in pairwise(words):
        spaced = word.x0 - before.x1 > SPACE * word.size and word.text not in (")", ")%")
        text += f" {word.text}" if spaced else word.text
    if text.isascii():
        return text
    if len(_RIGHT_TO_LEFT.findall(text)) > len(text) / 2:
        return " ".join(word.text for word in reversed(words))
    return _CJK_GAP.sub("", text)


def join_lines(texts: Iterable[str]) -> str:
    """Wrapped lines as one text. A hyphen at a line's end stays, since it may be the word's own."""
    joined = ""
    for text in texts:
        hyphen = joined[-1:] == "-" and joined[-2:-1].isalpha()
        unspaced = not joined or hyphen or _CJK_CHAR.match(joined[-1]) or _CJK_CHAR.match(text)
        joined += text if unspaced else f" {text}"
    return joined


def on_one_line(a: Placed, b: Placed) -> bool:
    shared = min(a.y1, b.y1) - max(a.y0, b.y0)
    return shared > SAME_LINE * min(a.y1 - a.y0, b.y1 - b.y0)


def words_to_phrases(words: Iterable[Word], walls: Sequence[Box] = ()) -> list[Phrase]:
    """Join each word to the one drawn before it, unless a gap or a vertical rule parts them."""
    runs: list[list[Word]] = []
    last = None
    for word in words:
        if last is not None and _follows(last, word) and not (walls and _walled(last, word, walls)):
            if word.size != last.size:
                raise_mark(last, word)
            runs[-1].append(word)
        else:
            runs.append([word])
        last = word
    return [Phrase(run) for run in runs]


def phrases_to_lines(phrases: Iterable[Phrase], walls: Sequence[Box] = ()) -> list[Line]:
    """Lines from top to bottom. Pieces of a phrase that were drawn out of order are joined."""
    rows: list[list[Phrase]] = []
    anchor = None
    for phrase in sorted(phrases, key=lambda phrase: phrase.y0 + phrase.y1):
        if (
            anchor is not None
            and (_marks(anchor, phrase) or on_one_line(anchor, phrase))
            and not _stacked(phrase, rows[-1])
        ):
            rows[-1].append(phrase)
            if anchor.size < MARK_SIZE * phrase.size:
                anchor = phrase
        else:
            rows.append([phrase])
            anchor = phrase
    return [Line(_mended(row, walls) if len(row) > 1 else row) for row in rows]


def words_to_lines(words: Iterable[Word]) -> list[Line]:
    return phrases_to_lines(words_to_phrases(words))


def _follows(last: Word, word: Word) -> bool:
    size = last.size if last.size > word.size else word.size
    if not -0.3 * size < word.x0 - last.x1 < PHRASE_GAP * size:
        return False
    upright = word.y1 - word.y0 < 1.5 * size and last.y1 - last.y0 < 1.5 * size
    return upright and (word.y0 == last.y0 or on_one_line(last, word))


def _walled(last: Word, word: Word, walls: Sequence[Box]) -> bool:
    y = (word.y0 + word.y1) / 2
    return any(last.x1 - 1 <= wall.x0 <= word.x0 + 1 and wall.y0 < y < wall.y1 for wall in walls)


def superscript(mark: str) -> str:
    return mark.translate(_RAISED)


def raise_mark(last: Word, word: Word) -> bool:
    """Spell a footnote mark in superscripts, so that it cannot pass for a figure's digits."""
    small = word.size < MARK_SIZE * last.size and last.y1 - word.y1 > MARK_RISE * last.size
    if mark := small and bool(_MARK.fullmatch(word.text)):
        word.text = superscript(word.text)
    return mark


def _marks(mark: Phrase, phrase: Phrase) -> bool:
    """Whether a mark or an exponent, however high it is raised, belongs to the line of a phrase."""
    return mark.size < MARK_SIZE * phrase.size and mark.y1 > phrase.y0 and len(mark.text) <= 3


def _stacked(phrase: Phrase, row: list[Phrase]) -> bool:
    """Whether the phrase lies under one of the row's, and so starts the next line."""
    return any(
        phrase.y0 - other.y0 > 0.4 * phrase.size
        and min(phrase.x1, other.x1) - max(phrase.x0, other.x0) > phrase.size
        for other in row
    )


def _mended(row: list[Phrase], walls: Sequence[Box]) -> list[Phrase]:
    row.sort(key=lambda phrase: phrase.x0)
    if _justified(row) and not any(
        _walled(a.words[-1], b.words[0], walls) for a, b in pairwise(row)
    ):
        return [Phrase([word for phrase in row for word in phrase.words])]
    if all(b.x0 - a.x1 >= PHRASE_GAP * max(a.size, b.size) for a, b in pairwise(row)):
        return row
    words: list[Word] = []
    for word in sorted((w for phrase in row for w in phrase.words), key=lambda word: word.x0):
        # Text drawn twice, a hair apart, imitates bold type.
        if not words or word.text != words[-1].text or word.x0 - words[-1].x0 > HAIR * word.size:
            words.append(word)
    return words_to_phrases(words, walls)


def _justified(row: list[Phrase]) -> bool:
    """Whether these are the words of one line of prose, spread by equal spaces."""
    gaps = [(b.x0 - a.x1) / a.size for a, b in pairwise(row)]
    if len(gaps) < 2 or max(gaps) > WIDEST_SPACE or max(gaps) - min(gaps) > HAIR:
        return False
    return 3 * sum(phrase.text[0].islower() for phrase in row) > len(row)
