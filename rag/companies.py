"""Which of the library's companies a question names. Names come from content, not file names."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ..pipeline.document import Document
from .records import Filing
from .terms import HAN, folded, is_han, spellings, words
from .vocabulary import Term, listed, terms

# A report introduces its company within this many pages.
FRONT_PAGES = 8
# A Chinese company's short name is a run of about this many characters of its full name.
SHORT_NAME = 4

_SYMBOL = re.compile(
    r"(?:(?i:under the symbol|(?:ticker|trading) symbol(?:\(s\)| is)?)|\((?:NYSE|NASDAQ|Nasdaq) ?:)"
    r"\W*([A-Z]{2,5})\b"
)
_SHORT_NAME = re.compile(rf"(?:股票|证券|公司|中文)简称[\s:：|]*([{HAN}A-Z*]{{2,8}})(?![{HAN}])")
_LATIN = re.compile(r"[A-Za-z0-9À-ɏ]+(?:&[A-Za-z]+)?(?:['’]s\b)?")


def read_aliases(document: Document) -> list[str]:
    """The tickers and short names that a document gives its own company."""
    texts = [block.text for block in document.blocks if (block.page or 0) <= FRONT_PAGES]
    symbols = []
    for table in document.tables:
        if (table.page or 0) <= FRONT_PAGES:
            texts.append(" | ".join(cell.text for cell in table.cells))
            heads = [cell for cell in table.cells if "trading symbol" in folded(cell.text)]
            symbols += [found for cell in heads for found in _SYMBOL.findall(cell.text)]
            columns = {cell.col for cell in heads}
            symbols += [cell.text for cell in table.cells if cell.col in columns]
    symbols += [found for block in document.blocks for found in _SYMBOL.findall(block.text)]
    tickers = [symbol for symbol in symbols if re.fullmatch("[A-Z]{2,5}", symbol)]
    short = [found for text in texts for found in _SHORT_NAME.findall(text)]
    return tickers[:1] + short[:1]


@lru_cache(maxsize=4096)
def plain_name(company: str) -> tuple[str, ...]:
    """The words of a company's name, less its legal form."""
    forms = listed("legal_form")
    for form in filter(is_han, forms):
        company = company.replace(form, "")
    return tuple(word for word in spellings(company) if word not in forms and word != "and")


def name_terms(filing: Filing) -> list[Term]:
    """The company's name may stand in a label or a sentence without being asked for."""
    return [Term("word", it, (it,)) for it in words(" ".join(plain_name(filing.company or "")))]


def identity(filing: Filing) -> str:
    """The same for two filings of one company; empty where a filing names none."""
    return "".join(plain_name(filing.company or ""))


def named_filings(question: str, filings: Sequence[Filing]) -> tuple[list[Filing], str]:
    """The filings of the companies that a question names, and the question without their names.

    Where names overlap, the longest is meant: "American Express" does not name American Water.
    """
    text = unicodedata.normalize("NFKC", question)
    spans = {
        (span, identity(filing))
        for filing in {(it.company, it.aliases): it for it in filings if it.company}.values()
        for span in _mentions(text, filing)
    }
    kept = [
        (span, company)
        for span, company in spans
        if not any(a <= span[0] and span[1] <= b and (a, b) != span for (a, b), _ in spans)
    ]
    letters = list(text)
    for (start, end), _ in kept:
        letters[start:end] = " " * (end - start)
    companies = {company for _, company in kept}
    return [filing for filing in filings if identity(filing) in companies], "".join(letters)


def _mentions(text: str, filing: Filing) -> list[tuple[int, int]]:
    name = plain_name(filing.company or "")
    if not name:
        return []
    spans = [
        found.span()
        for alias in filing.aliases
        for found in re.finditer(rf"(?<![A-Za-z]){re.escape(alias)}(?![A-Za-z])", text)
    ]
    if is_han(name[0]):
        return spans + _chinese_mentions(text, filing.company or "", "".join(name))
    found = list(_LATIN.finditer(text))
    for first, word in enumerate(found):
        for last in range(first, min(first + len(name) + 2, len(found))):
            span = word.start(), found[last].end()
            if _is_name(text[slice(*span)], name, filing.aliases):
                spans.append(span)
    return spans


def _is_name(said: str, name: Sequence[str], aliases: Sequence[str]) -> bool:
    letters = "".join(word for word in spellings(said) if word != "and")
    # A name that ends in a possessive is typed with or without its apostrophe.
    if letters in ("".join(name), "".join(name) + "s"):
        return True
    # A part of a name, or a short form, counts only if it means nothing else.
    if not any(term.kind == "word" for term in terms(said)) or letters in listed("common_name"):
        return False
    starts = {"".join(name[:count]) for count in range(1, len(name))}
    if len(letters) > 2 and letters in starts | {alias.lower() for alias in aliases}:
        return True
    if len(name) < 2 or " " in said:
        return False
    initials = [word[0] for word in name]
    if letters in ("&".join(initials), "n".join(initials)):
        return len(name) == 2 and said[0].isupper() and said.removesuffix("'s")[-1].isupper()
    if letters == "".join(initials):
        return len(letters) > 2
    # The first syllables run together, as in "Amex".
    return len(name) == 2 and letters == name[0][:2] + name[1][:2]


def _chinese_mentions(text: str, company: str, name: str) -> list[tuple[int, int]]:
    """The start of the name, with or without the place that stands first: 贵州航天电器."""
    runs = {company, name}
    for start in (0, *(len(place) for place in listed("place") if name.startswith(place))):
        runs |= {name[start:end] for end in range(start + SHORT_NAME, len(name) + 1)}
    return [found.span() for run in runs for found in re.finditer(re.escape(run), text)]
