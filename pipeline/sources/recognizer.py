"""RapidOCR's two networks: one finds lines of text in a grey image, the other reads a line.

RapidOCR's own loop pads every figure to the width of a phrase and forgets where each letter stood,
so the reading network is called directly.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from rapidocr import RapidOCR
from rapidocr.ch_ppocr_det import TextDetector
from rapidocr.ch_ppocr_rec import TextRecognizer

from ..geometry import Box

SEARCH_SIDE = 1400  # pixels; lines are found at this size, and read at full size
LINE_HEIGHT = 48  # pixels, as the reading network was trained
WIDEST_LINE = 4000
MOST_LINES = 5000


class Letter(NamedTuple):
    """`x` is about the letter's middle, in pixels from the left of its line."""

    text: str
    x: float
    confidence: float


@cache
def _networks() -> tuple[TextDetector, TextRecognizer]:
    settings = {
        "Global.log_level": "error",
        "Det.limit_type": "max",
        "Det.limit_side_len": SEARCH_SIDE,
        "Det.max_candidates": MOST_LINES,
    }
    config: Any = RapidOCR(params=settings).cfg
    for part in (config.Det, config.Rec):
        part.engine_cfg = config.EngineConfig.onnxruntime
        part.model_root_dir = config.Global.model_root_dir
    # A line is too small to share among threads: callers read several lines at once instead.
    config.Rec.engine_cfg.intra_op_num_threads = 1
    config.Rec.engine_cfg.enable_cpu_mem_arena = True
    return TextDetector(config.Det), TextRecognizer(config.Rec)


def find_lines(grey: np.ndarray) -> list[Box]:
    """Loose boxes around lines of text, in pixels."""
    zoom = min(SEARCH_SIDE / max(grey.shape), 1)
    size = [max(32, round(side * zoom)) for side in grey.shape[::-1]]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    corners = _networks()[0](cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)).boxes
    if corners is None:
        return []
    corners = corners * np.divide(grey.shape[::-1], size)
    return [Box(*quad.min(0).tolist(), *quad.max(0).tolist()) for quad in corners]


def read_line(grey: np.ndarray) -> list[Letter]:
    """The letters and spaces of one line."""
    network = _networks()[1]
    height, width = grey.shape
    scaled = min(max(round(width * LINE_HEIGHT / height), 1), WIDEST_LINE)
    line = cv2.resize(grey, (scaled, LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
    padded = max(scaled + -scaled % 8, LINE_HEIGHT)
    batch = np.zeros((1, 3, LINE_HEIGHT, padded), np.float32)
    batch[..., :scaled] = line / 127.5 - 1
    steps = network.session(batch)[0]  # [step, character]; character 0 is "nothing new"
    best = steps.argmax(1)
    pitch = padded / len(steps) * width / scaled
    starts = np.flatnonzero(np.diff(best, prepend=-1)).tolist()
    return [
        Letter(
            network.postprocess_op.character[best[start]],
            (start + stop) / 2 * pitch,
            float(steps[start:stop, best[start]].max()),
        )
        for start, stop in zip(starts, [*starts[1:], len(steps)], strict=True)
        if best[start]
    ]


def confidence(letters: Sequence[Letter]) -> float:
    scores = [letter.confidence for letter in letters if not letter.text.isspace()]
    return sum(scores) / len(scores) if scores else 0.0
