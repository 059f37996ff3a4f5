"""A picture of a page as a sheet: words and rules, set upright and straight."""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median

import numpy as np
from PIL import Image

from ..geometry import Box, hull, shared_height
from ..numerals import is_figure
from ..sheet import Sheet, Word
from . import ink
from .glyphs import FLAT, Phrase, find_phrases
from .recognizer import Letter, confidence, find_lines, read_line

LONGEST_SIDE = 3300  # pixels; a larger image is shrunk
WIDEST_STROKE = 1 / 130  # of the page's longer side
LINE_BOX = 1.3  # a found line's box is about this many ems tall
ORIENTATION_LINES = 4
THREADS = 4
LEAST_CONFIDENCE = 0.5
LEAST_STRAY_CONFIDENCE = 0.8
SAME_SIZE = 0.16  # sizes measured from ink scatter by this share
BOLD = 1.17  # times the page's usual stroke
ASCENT = 0.8
WORD_GAP = 0.4  # ems
FEWEST_DOLLARS = 3

_DOLLAR_AMOUNT = re.compile(r"\(?[$S]\(?\d+[.,]\d")

# How far letters reach above and below the baseline, in ems; the first that matches counts.
_HAN = r"[\u2e80-\u9fff\uac00-\ud7af]"
_ABOVE = ((_HAN, 0.83), (r"[$(\[/]", 0.75), (r"[^acegmnopqrsuvwxyz.,:;\s-]", 0.71), ("", 0.52))
_BELOW = ((r"[gjpqy()\[\]@]", 0.2), (rf"{_HAN}|[,;]", 0.13), (r"[$Q]", 0.08), ("", 0.0))


@dataclass(slots=True)
class ScanSheet(Sheet):
    """`skew` is the anticlockwise turn about the centre, in degrees, that made the sheet level."""

    skew: float = 0.0

    def displayed(self, box: Box) -> Box:
        turn = complex(math.cos(math.radians(self.skew)), math.sin(math.radians(self.skew)))
        centre = complex(self.width, self.height) / 2
        corners = [centre + (complex(x, y) - centre) * turn for x in box[::2] for y in box[1::2]]
        xs = [min(max(it.real, 0), self.width) for it in corners]
        ys = [min(max(it.imag, 0), self.height) for it in corners]
        return Sheet.displayed(self, Box(min(xs), min(ys), max(xs), max(ys)))


@dataclass(slots=True)
class _Run:
    """A phrase that has been read: its words with their left and right edges, in pixels."""

    words: list[tuple[str, float, float]]
    baseline: float
    size: float
    stroke: float


def read_scan(image: Image.Image, number: int, width: float, height: float) -> Sheet:
    """Read the image of a page that is `width` by `height` points as displayed."""
    grey = image.convert("L")
    grey.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    zoom = grey.width / width
    white = ink.whitened(np.asarray(grey), max(9, round(WIDEST_STROKE * max(grey.size))))
    skew = ink.skew(white)
    white = ink.turned(white, skew)
    lines = find_lines(white)
    if turns := _turns(white, lines):
        white = np.ascontiguousarray(np.rot90(white, turns))
        lines = find_lines(white)
    if turns % 2:
        width, height = height, width
    sheet = ScanSheet(number, width, height, [], turns=turns, scanned=True, skew=skew)
    if not lines:
        return sheet

    em = median(line.height for line in lines) / LINE_BOX
    rules, ruled = ink.find_rules(white, em, lines)
    bare = np.where(ruled, np.uint8(255), white)
    found, strays = find_phrases(ink.glyphs(bare, em, lines), lines, em)
    least = [LEAST_CONFIDENCE] * len(found) + [LEAST_STRAY_CONFIDENCE] * len(strays)
    with ThreadPoolExecutor(THREADS) as pool:
        runs = list(filter(None, pool.map(partial(_read, white, bare, em), found + strays, least)))

    left, top = (white.shape[1] - width * zoom) / 2, (white.shape[0] - height * zoom) / 2

    def in_points(x0: float, y0: float, x1: float, y1: float) -> Box:
        return Box((x0 - left) / zoom, (y0 - top) / zoom, (x1 - left) / zoom, (y1 - top) / zoom)

    sheet.rules = [in_points(*rule) for rule in rules]
    _settle_sizes(runs, em)
    usual = median([run.stroke / run.size for run in runs if run.stroke] or [0])
    for run in _in_lines(runs):
        y0, bold = run.baseline - ASCENT * run.size, run.stroke / run.size > BOLD * usual
        sheet.words += [
            Word(*in_points(x0, y0, x1, y0 + run.size), text, run.size / zoom, bold)
            for text, x0, x1 in run.words
        ]
    _mend_dollars(sheet.words)
    return sheet


def _mend_dollars(words: list[Word]) -> None:
    """An S before a figure is a `$` whose stroke was too fine, on a page that has several."""
    signs = [
        word
        for word, after in pairwise([*words, *words[-1:]])
        if _DOLLAR_AMOUNT.match(word.text)
        or (
            word.text in ("$", "S", "s")
            and shared_height(word, after) > 0
            and is_figure(after.text)
        )
    ]
    if len(signs) >= FEWEST_DOLLARS:
        for word in signs:
            word.text = (
                re.sub("[Ss]", "$", word.text, count=1) if "$" not in word.text else word.text
            )


def _turns(white: np.ndarray, lines: list[Box]) -> int:
    """How many quarter turns anticlockwise set the text upright: the way it reads best."""
    sideways = int(sum(line.height - line.width for line in lines) > 0)
    longest = sorted(lines, key=lambda it: it.width - it.height, reverse=not sideways)
    crops = [np.rot90(white[ink.window(line)], sideways) for line in longest[:ORIENTATION_LINES]]
    crops = [crop[:, : 8 * len(crop)] for crop in crops if crop.size]
    upright, inverted = (
        sum(letter.confidence**4 for crop in crops for letter in read_line(np.rot90(crop, turns)))
        for turns in (0, 2)
    )
    return sideways + 2 * (inverted > upright * (1 if sideways else 1.2))


def _read(
    white: np.ndarray, bare: np.ndarray, em: float, phrase: Phrase, least: float
) -> _Run | None:
    """`bare` is `white` without rules. A size of 0 is one that the ink does not show."""
    box = hull(phrase)
    if box.height < 0.3 * em:
        if len(phrase) > 2 or box.width < FLAT * box.height or not 0.2 < box.width / em < 1.5:
            return None
        dash = "—" if box.width > 0.7 * em else "-"
        return _Run([(dash, box.x0, box.x1)], (box.y0 + box.y1) / 2 + 0.27 * em, 0, 0)

    margin = math.ceil(0.25 * max(box.height, 0.8 * em))
    letters = read_line(ink.cut_out(white, box, margin))
    if confidence(letters) < least:
        return None
    text = "".join(letter.text for letter in letters)
    above, below = (next(n for it, n in reach if re.search(it, text)) for reach in (_ABOVE, _BELOW))
    size = (box.height - 1) / (above + below)  # blur adds about a pixel
    words = _words(letters, phrase, box.x0 - margin, size)
    stroke = ink.stroke_width(bare[ink.window(box.padded(2))])
    return _Run(words, box.y1 - below * size, size if len(text) > 1 else 0, stroke)


def _words(
    letters: list[Letter], phrase: Phrase, origin: float, size: float
) -> list[tuple[str, float, float]]:
    """A word ends at a space or at a wide gap, and its edge is that of its ink."""
    ends = np.maximum.accumulate([glyph.x1 for glyph in phrase]).tolist()
    gaps = [(end, glyph.x0) for end, glyph in zip(ends, phrase[1:], strict=False)]
    inked = [(n, letter) for n, letter in enumerate(letters) if not letter.text.isspace()]
    texts, edges = [inked[0][1].text], [phrase[0].x0]
    for (m, before), (n, after) in pairwise(inked):
        left, right = origin + before.x, origin + after.x
        between = [gap for gap in gaps if left < sum(gap) / 2 < right]
        guess = ((3 * left + 2 * right) / 5, (2 * left + 3 * right) / 5)
        start, stop = max(between, key=lambda gap: gap[1] - gap[0], default=guess)
        # Chinese punctuation has white around it, and so has a digit 1 in a column of figures.
        pair = before.text + after.text
        if n > m + 1 or (
            stop - start > WORD_GAP * size and pair.isascii() and any(map(str.isalpha, pair))
        ):
            texts.append("")
            edges += [start, stop]
        texts[-1] += after.text
    edges = np.maximum.accumulate([*edges, ends[-1]]).tolist()
    return list(zip(texts, edges[::2], edges[1::2], strict=True))


def _settle_sizes(runs: list[_Run], em: float) -> None:
    """Give runs of nearly one size the same size, the most used size first."""

    def near(size: float) -> list[_Run]:
        return [run for run in left if abs(run.size - size) <= SAME_SIZE * size]

    left, body = [run for run in runs if run.size], 0.0
    while left:
        sizes = sorted({round(run.size) for run in left})
        group = near(max(sizes, key=lambda it: sum(len(run.words) for run in near(it)))) or left[:1]
        size = median(run.size for run in group)
        body = body or size
        left = [run for run in left if all(run is not it for it in group)]
        for run in group:
            run.size = size
    for run in runs:
        run.size = run.size or body or em


def _in_lines(runs: list[_Run]) -> list[_Run]:
    """From the top down and from left to right; runs on one line get one baseline."""
    lines: list[list[_Run]] = []
    for run in sorted(runs, key=lambda it: it.baseline):
        if not lines or run.baseline - lines[-1][0].baseline > 0.35 * run.size:
            lines.append([])
        lines[-1].append(run)
    for line in lines:
        baseline = median(run.baseline for run in line)
        for run in line:
            run.baseline = baseline
    return [run for line in lines for run in sorted(line, key=lambda it: it.words[0][1])]
