"""An HTML tree as the lines that a browser would set, with tables and page breaks between."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple

from .html_style import Look, Style, look_of, raised_text

Element = Any  # lxml ships no types
SPACE_WIDTH = 0.25  # ems
_WIDE_SPACES = {"\xa0": SPACE_WIDTH, "\u2002": 0.5, "\u2003": 1.0, "\u3000": 1.0}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\ufeff\xad"))


@dataclass(frozen=True, slots=True)
class Line:
    """A paragraph's worth of text. `indent` is in ems, and `marker` is a list item's."""

    text: str
    bold: bool
    size: float
    indent: float
    heading: int | None = None
    marker: str | None = None


class Whole(NamedTuple):
    """An element that is not running text."""

    kind: Literal["table", "pre", "page_break"]
    element: Element
    style: Style


def look(element: Element, parent: Style) -> Look:
    css = element.get("style", "") if element.get("hidden") is None else "display:none"
    return look_of(element.tag, css, element.get("size", ""), parent)


def flow(root: Element, style: Style, *, whole: bool = True) -> Iterator[Line | Whole]:
    """What `root` holds, given its own style. A table that holds tables is only layout.

    Filings nest tags deeper than Python nests calls, so the walk keeps its own stack.
    """
    setter = _Setter()
    setter.add(root.text, style)
    stack = [(root, Look(style, True, False, False, False, False), iter(root))]
    while stack:
        parent, outer, children = stack[-1]
        element = next(children, None)
        if element is None:
            stack.pop()
            if outer.block:
                yield from setter.end_line()
            if outer.break_after:
                yield from setter.end_line()
                yield Whole("page_break", parent, style)
            if stack:
                setter.add(parent.tail, stack[-1][1].style)
            continue
        tag = element.tag
        if not isinstance(tag, str) or (own := look(element, outer.style)).hidden:
            setter.add(element.tail, outer.style)
            continue
        if own.block or own.break_before or (tag == "br" and setter.ends_at_break()):
            yield from setter.end_line()
        if own.break_before:
            yield Whole("page_break", element, style)
        if tag == "br":
            setter.add("\n", own.style)
            setter.broken = True
        elif own.spaced:
            setter.add(" ", own.style)
        if tag == "li":
            setter.marker = _marker(element)
        if whole and (tag == "pre" or (tag == "table" and element.find(".//table") is None)):
            yield Whole(tag, element, own.style)
            stack.append((element, own, iter(())))
        else:
            setter.add(element.text, own.style)
            stack.append((element, own, iter(element)))


def _marker(item: Element) -> str:
    items = item.getparent()
    if items.tag != "ol":
        return ""
    start = items.get("start", "1")
    return f"{int(start if start.isdecimal() else 1) + len(item.xpath('preceding-sibling::li'))}. "


class _Setter:
    """Gathers the pieces of one line."""

    def __init__(self) -> None:
        self.pieces: list[tuple[str, Style]] = []
        self.marker: str | None = None
        self.broken = False

    def add(self, text: str | None, style: Style) -> None:
        if text:
            self.pieces.append((text.translate(_INVISIBLE), style))
            self.broken = self.broken and text.isspace()

    def ends_at_break(self) -> bool:
        """A `<br>` only wraps a line, unless it is the second in a row or ends a bold line."""
        return self.broken or all(style.bold for text, style in self.pieces if text.strip())

    def end_line(self) -> Iterator[Line]:
        pieces, self.pieces, self.broken = self.pieces, [], False
        inked = [style for text, style in pieces if text.strip()]
        if not inked:
            return
        styles = [style for style in inked if not style.raised] or inked
        text = ""
        for raised, run in groupby(pieces, lambda piece: piece[1].raised):
            words = "".join(words for words, _ in run)
            text += raised_text(words) if raised else words
        first = styles[0]
        spaces = sum(_WIDE_SPACES.get(char, 0) for char in text[: len(text) - len(text.lstrip())])
        bold = all(style.bold for style in styles)
        indent = first.margin / first.size + spaces
        yield Line(" ".join(text.split()), bold, first.size, indent, first.heading, self.marker)
        self.marker = None
