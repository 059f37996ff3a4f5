"""Text to the words that the index holds and that questions are matched on.

An English word becomes its stem. Chinese has no spaces, so each character is a word, and a pair of
neighbours stands in for a dictionary.
"""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

HAN = "\u3400-\u9fff"
_IS_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile(rf"[{HAN}%]|[^\W_{HAN}]+(?:&[a-z]+)*")
# What people write or leave out inside one word: company's, U.S., non-current, 36,500.
_JOINTS = re.compile(
    r"['’]s\b|(?<=\b[a-z])\.(?=[a-z]\b)|(?<=\bnon)[- ]|(?<=\bpre)-|(?<=\d),(?=\d{3})"
)
_IRREGULAR = {"pay": "paid", "pays": "paid"}
_SENTENCE_END = re.compile(r"(?<=[。！？；])|(?<=[^A-Z][.?!])(?<!Inc\.)(?<!No\.)\s+(?=[A-Z“\"])")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def spellings(text: str) -> list[str]:
    """The words of a text in lower case, not stemmed."""
    return _WORD.findall(_JOINTS.sub("", folded(text)))


def words(text: str) -> list[str]:
    return [_stem(_IRREGULAR.get(word, word)) for word in spellings(text)]


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def is_han(word: str) -> bool:
    return bool(_IS_HAN.match(word))


def is_chinese(text: str) -> bool:
    """Whether Chinese carries a text. Two of its characters say about as much as one word."""
    han = len(_IS_HAN.findall(text))
    return han > 2 * len(re.findall("[A-Za-z]{2,}", text)) - 1 and han > 0


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return snowballstemmer.stemmer("english").stemWord(word) if word.isascii() else word
