"""The pixels of a scan: paper made white, skew measured, rules and glyphs told apart.

Images are grey arrays, and boxes are in pixels. `em` is the font size of the body text.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from ..geometry import Box, shared_width

INK = 185  # on whitened paper, anything darker is ink
FAINT_INK = 215  # a hairline is paler than a letter
DARK_PAPER = 110
MOST_SKEW = 8.0  # degrees
SKEW_SAMPLES = 60_000
RULE_LENGTH = 2.5  # ems; an em dash is shorter
UPRIGHT_RULE_LENGTH = 1.6
RULE_THICKNESS = 0.5
SPECK = 0.005  # square ems


def whitened(grey: np.ndarray, stroke: int) -> np.ndarray:
    """Black on white, without shading, bands or uneven light. No ink is wider than `stroke`."""
    grey = cv2.GaussianBlur(grey, (0, 0), 0.5)
    dark = cv2.medianBlur(grey, min(2 * stroke + 1, 255)) < min(DARK_PAPER, 0.6 * grey.max())
    bands = _opened(dark, 4 * stroke, stroke)
    grey = np.where(bands, 255 - grey, grey)
    kernel = np.ones((stroke, stroke), np.uint8)
    paper = cv2.morphologyEx(cv2.medianBlur(grey, 3), cv2.MORPH_CLOSE, kernel)
    white = cv2.divide(grey, paper, scale=255)
    # A faint print is darkened, but never so much that the paper's grain becomes ink.
    blank = float(np.median(white[::4, ::4]))
    marks = white[white < blank - 35]
    darkest = min(float(np.percentile(marks, 2)), 150) if marks.size else 0
    curve = np.interp(np.arange(256), (darkest, max(blank, 200)), (0, 255))
    return cv2.LUT(white, curve.astype(np.uint8))


def skew(white: np.ndarray) -> float:
    """The anticlockwise turn, in degrees, after which ink falls most sharply into lines."""
    y, x = np.nonzero(white < INK)
    if not len(x):
        return 0.0
    # Positions are spread within their pixel, or the pixel grid itself would look like lines.
    random = np.random.default_rng(0)
    chosen = random.integers(len(x), size=SKEW_SAMPLES)
    x, y = (axis[chosen] + random.random(SKEW_SAMPLES) for axis in (x, y))

    def sharpness(degrees: float) -> float:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        axes = (y * cos - x * sin, x * cos + y * sin)
        return sum(np.square(np.bincount((it - it.min()).astype(int))).sum() for it in axes)

    best = 0.0
    for reach, step in ((MOST_SKEW, 0.25), (0.25, 0.025)):
        best = max(np.arange(best - reach, best + reach + step / 2, step).tolist(), key=sharpness)
    return round(best, 3)


def turned(grey: np.ndarray, degrees: float) -> np.ndarray:
    """Turned anticlockwise about its centre, on a canvas that has grown to hold the corners."""
    height, width = grey.shape
    sin = abs(math.sin(math.radians(degrees)))
    grown = np.ceil([height * sin / 2, width * sin / 2]).astype(int)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    matrix[:, 2] += grown
    size = (width + 2 * grown[0], height + 2 * grown[1])
    return cv2.warpAffine(grey, matrix, size, flags=cv2.INTER_CUBIC, borderValue=(255,))


def find_rules(white: np.ndarray, em: float, lines: list[Box]) -> tuple[list[Box], np.ndarray]:
    """The rules, and a mask of their pixels. What lies within one of `lines` is lettering."""
    rules: list[Box] = []
    mask = np.zeros(white.shape, bool)
    for level, length in ((True, RULE_LENGTH * em), (False, UPRIGHT_RULE_LENGTH * em)):
        along, across = (int(length), 1) if level else (1, int(length))
        runs = _opened(white < FAINT_INK, along, across)
        for box in pieces(runs):
            part = window(box)
            long = max(box.width, box.height)
            thin = runs[part].sum() < RULE_THICKNESS * em * long
            if thin and not any(_is_lettering(box, line, em) for line in lines):
                rules.append(box)
                mask[part] |= runs[part]
    return rules, cv2.dilate(mask.astype(np.uint8), np.ones((3, 3), np.uint8)).astype(bool)


def _is_lettering(stroke: Box, line: Box, em: float) -> bool:
    """Whether a straight stroke is the stem of a large letter, or letters blurred together."""
    if not line.holds(stroke):
        return False
    if stroke.height > stroke.width:
        return stroke.height < line.height
    off_centre = abs(stroke.y0 + stroke.y1 - line.y0 - line.y1) / 2
    return stroke.width < line.width + em and off_centre < 0.33 * line.height


def pieces(mask: np.ndarray, least_area: float = 0) -> list[Box]:
    """The boxes of the connected parts of a mask."""
    stats = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:].tolist()
    return [Box(x, y, x + w, y + h) for x, y, w, h, area in stats if area >= least_area]


def glyphs(white: np.ndarray, em: float, lines: Sequence[Box] = ()) -> list[Box]:
    """The blots of ink. Where tightly set `lines` touch, they are cut at the palest row between."""
    mask = white < INK
    for upper, lower in combinations(sorted(lines, key=lambda line: line.y0), 2):
        if lower.y0 < upper.y1 < lower.y1 - em / 2 and shared_width(upper, lower) > 0:
            left, right = max(upper.x0, lower.x0), min(upper.x1, lower.x1)
            top, bottom = (upper.y0 + upper.y1) / 2, (lower.y0 + lower.y1) / 2
            between = mask[window(Box(left, top, right, bottom))]
            if len(between) > em / 2:
                between[between.sum(1).argmin()] = False
    return pieces(mask, SPECK * em * em)


def cut_out(white: np.ndarray, box: Box, margin: int) -> np.ndarray:
    """The ink in a box on clean paper, without the tips of the lines above and below.

    A rule stays, since to erase it would cut the tail off a comma that touches it.
    """
    crop = white[window(Box(box.x0 - 1, box.y0 - 2, box.x1 + 1, box.y1 + 2))].copy()
    for blot in pieces(crop < INK):
        at_edge = blot.y0 == 0 or blot.y1 == len(crop)
        if at_edge and blot.height < len(crop) / 4 and blot.width < len(crop) / 2:
            crop[window(blot.padded(1))] = 255
    return np.pad(crop, ((margin, margin), (margin - 1, margin)), constant_values=255)


def stroke_width(white: np.ndarray) -> float:
    """Ink divided by half its outline."""
    ink = 255 - white.astype(np.float32)
    outline = np.abs(np.diff(ink, axis=0)).sum() + np.abs(np.diff(ink, axis=1)).sum()
    return float(2 * ink.sum() / max(outline, 1))


def window(box: Box) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (max(0, round(edge)) for edge in box)
    return slice(y0, y1), slice(x0, x1)


def _opened(mask: np.ndarray, width: int, height: int) -> np.ndarray:
    """The parts of a mask into which a rectangle of that size fits."""
    kernel = np.ones((height | 1, width | 1), np.uint8)
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, kernel).astype(bool)
