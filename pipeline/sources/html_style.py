"""What an element's tag and inline style say about its text. Style sheets are not read."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..numerals import SUPERSCRIPTS

BODY_SIZE = 10.0  # points
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form header hr li main nav ol p pre section summary table td th tr ul""".split()  # noqa: SIM905
) | set(HEADINGS)
UNSEEN = frozenset(
    {"title", "script", "style", "template", "svg", "select", "del", "ix:header", "ix:hidden"}
)

_POINTS = {"pt": 1, "px": 0.75, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12}
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))(pt|px|in|cm|mm|pc|r?em|%)")
_FONT_SIZES = dict(zip("1234567", (7.5, 10.0, 12.0, 13.5, 18.0, 24.0, 36.0), strict=True))
_BOLD = re.compile(r"\bbold(er)?\b|\b[6-9]00\b")
_RAISED = str.maketrans("0123456789()", SUPERSCRIPTS, " ")


class Style(NamedTuple):
    """What text inherits. `size` and the left `margin` are in points."""

    bold: bool = False
    size: float = BODY_SIZE
    margin: float = 0.0
    raised: bool = False
    heading: int | None = None


class Look(NamedTuple):
    """An element's style, and what holds for the element alone."""

    style: Style
    block: bool
    hidden: bool
    spaced: bool
    break_before: bool
    break_after: bool


@lru_cache(maxsize=4096)
def look_of(tag: str, css: str, font_size: str, parent: Style) -> Look:
    """`css` is the element's `style` attribute, and `font_size` its `size`."""
    declared = (part.partition(":") for part in css.lower().replace("!important", "").split(";"))
    rules = {name.strip(): value.strip() for name, _, value in declared}

    def length(name: str, side: int | None = None) -> float:
        """`side` picks from a shorthand's top, right, bottom and left."""
        value = rules.get(name, "")
        if side is not None and (parts := value.split()):
            value = parts[side] if side < len(parts) else parts[min(side % 2, len(parts) - 1)]
        if not (found := _LENGTH.search(value)):
            return 0.0
        relative = parent.size / 100 if found[2] == "%" else parent.size
        return float(found[1]) * _POINTS.get(found[2], relative)

    weight = rules.get("font-weight") or rules.get("font")
    bold = bool(_BOLD.search(weight)) if weight else parent.bold or tag in ("b", "strong")
    size = length("font-size") or length("font") or _FONT_SIZES.get(font_size, parent.size)
    display = rules.get("display", "")
    block = display in ("block", "flex") or (tag in BLOCKS and not display.startswith("inline"))
    left = sum(length(f"{name}-left") or length(name, 3) for name in ("margin", "padding"))
    align = rules.get("vertical-align", "")
    smaller = size < parent.size or rules.get("font-size") == "smaller"
    lifted = rules.get("position") == "relative" and (length("top") < -1 or length("bottom") > 1)
    raised = tag == "sup" or align == "super" or lifted or (align == "top" and smaller)
    style = Style(
        bold,
        size if size > 0 else parent.size,
        parent.margin + left + length("text-indent"),
        parent.raised or (raised and not block),
        HEADINGS.get(tag, parent.heading),
    )
    before, after = (
        rules.get(f"page-break-{side}", rules.get(f"break-{side}")) in ("always", "page")
        for side in ("before", "after")
    )
    hidden = tag in UNSEEN or display == "none" or rules.get("visibility") == "hidden"
    return Look(style, block, hidden, left > parent.size / 4, before, after)


def raised_text(text: str) -> str:
    """A superscript, spelt so that it cannot be taken for part of the figure before it."""
    mark = text.strip()
    if re.fullmatch(r"[\d(), ]+", mark):
        return text.replace(mark, mark.translate(_RAISED))
    if re.fullmatch(r"[a-zA-Z]", mark):
        return text.replace(mark, f"({mark})")
    return f" {text}" if mark[:1].isdigit() else text
