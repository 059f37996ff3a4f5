"""Glyphs gathered into phrases, the runs of a line between wide gaps, which OCR reads one by one.

The network that finds lines joins neighbouring columns, and overlooks a minus sign, a nil dash or a
lone digit. The ink does neither, so the network only says which glyphs share a line.
"""

from itertools import groupby

import numpy as np

from ..geometry import Box, hull

# All in ems.
GAP = 0.9  # a wider gap ends a phrase
DOT = 0.25
TALLEST_STRAY = 1.5

FLAT = 1.3  # a blurred hyphen is still this much wider than tall; a dot is not
LEADER_DOTS = 4
MOST_STRAYS = 4000  # more than this is the grain of a picture

Phrase = list[Box]


def find_phrases(
    glyphs: list[Box], lines: list[Box], em: float
) -> tuple[list[Phrase], list[Phrase]]:
    """The phrases of the lines, and those of the other ink that stands level with some line."""
    if not glyphs:
        return [], []
    x0, y0, x1, y1 = np.array(lines).T
    middle, height = (y0 + y1) / 2, y1 - y0
    members: list[list[Box]] = [[] for _ in lines]
    strays = []
    for glyph in glyphs:
        x, y = (glyph.x0 + glyph.x1) / 2, (glyph.y0 + glyph.y1) / 2
        off_line, beside = np.abs(y - middle) / height, np.maximum(x0 - x, x - x1)
        fits = (off_line < 0.5) & (glyph.height < 1.2 * height)
        near = (
            (off_line < 0.25)
            & (beside < glyph.width / 2 + GAP * em / 2)
            & (glyph.width > DOT * em / 2)
        )
        for owners in (fits & (beside <= 0), fits & near):
            if owners.any():
                members[np.where(owners, off_line, np.inf).argmin()].append(glyph)
                break
        else:
            if (off_line < 0.5).any() and glyph.height < TALLEST_STRAY * em:
                strays.append(glyph)
    found = [
        phrase
        for line in members
        if line
        for phrase in _split(line, max(em, float(np.median([it.height for it in line]))))
    ]
    rows = _rows(strays, em) if len(strays) < MOST_STRAYS else []
    return found, [phrase for row in rows for phrase in _split(row, em)]


def _rows(glyphs: list[Box], em: float) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for glyph in sorted(glyphs, key=lambda it: it.y0 + it.y1):
        if not rows or (glyph.y0 + glyph.y1 - rows[-1][0].y0 - rows[-1][0].y1) / 2 > 0.6 * em:
            rows.append([])
        rows[-1].append(glyph)
    return rows


def _split(line: list[Box], em: float) -> list[Phrase]:
    """The line's phrases from left to right, without dot leaders and lone specks."""

    def is_dot(glyph: Box) -> bool:
        return max(glyph.width, glyph.height) < DOT * em and glyph.width < FLAT * glyph.height

    phrases: list[Phrase] = []
    end = -np.inf
    for dots, group in groupby(sorted(line), is_dot):
        run = list(group)
        if dots and len(run) >= LEADER_DOTS and hull(run).height < 1.5 * DOT * em:
            continue
        for glyph in run:
            if glyph.x0 - end > GAP * em:
                phrases.append([])
            phrases[-1].append(glyph)
            end = max(end, glyph.x1)
    return [phrase for phrase in phrases if not all(map(is_dot, phrase))]
