"""Cuts an image into the square tiles that the ViT reads, and says how a prompt frames them."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from .config import VisionConfig
from .errors import CrossfootError

MAX_SIZE_ERROR = 1.0


@dataclass(frozen=True)
class Tiles:
    """`marks[i]` is the text before tile i, and the last mark follows the last tile."""

    pixels: np.ndarray  # [tiles, side, side, RGB], uint8
    marks: tuple[str, ...]


class YuanLayout:
    """The grid nearest to the image's shape, among those that do not enlarge it too much."""

    resampling = Image.Resampling.BICUBIC

    def grid(self, width: int, height: int, config: VisionConfig) -> tuple[int, int]:
        most, side = config.max_tiles, config.tile
        grids = [(m, n) for m in range(1, most + 1) for n in range(1, most // m + 1)]
        best, least = (1, 1), math.inf
        for m, n in sorted(grids, key=lambda grid: (grid[0] * grid[1], grid[0])):
            shape_error = abs(width / height - m / n)
            size_error = abs(side * (m + n) - (width + height)) / (width + height)
            if shape_error < least and size_error <= MAX_SIZE_ERROR:
                best, least = (m, n), shape_error
            elif shape_error == least and width * height > 0.5 * side**2 * m * n:
                best = (m, n)
        return best

    def marks(self, columns: int, rows: int) -> list[str]:
        between = columns * rows if columns * rows > 1 else 0
        return ["<BOS><IMAGE>", *[""] * between, "</IMAGE>"]


class IdeficsLayout:
    """As many tiles as cover the image, each labelled with its row and column.

    The stock processor enlarges every image to four tiles across. Here a crop costs fewer, and
    the caller sets the resolution by the image it passes. Two across is the least: given a lone
    tile, the reader invents its text.
    """

    resampling = Image.Resampling.LANCZOS

    def grid(self, width: int, height: int, config: VisionConfig) -> tuple[int, int]:
        longest = max(width, height)
        across = min(max(2, math.ceil(longest / config.tile)), math.isqrt(config.max_tiles))
        return math.ceil(across * width / longest), math.ceil(across * height / longest)

    def marks(self, columns: int, rows: int) -> list[str]:
        fence = "<fake_token_around_image>"
        if columns * rows == 1:
            return [f"{fence}<global-img>", fence]
        labels = [
            ("\n" if row and not column else "") + f"{fence}<row_{row + 1}_col_{column + 1}>"
            for row in range(rows)
            for column in range(columns)
        ]
        return [*labels, f"\n\n{fence}<global-img>", fence]


LAYOUTS = {"yuan": YuanLayout(), "idefics": IdeficsLayout()}


def cut_tiles(image: Image.Image, config: VisionConfig) -> Tiles:
    """The grid's tiles row by row and, if there are several, a thumbnail of the whole."""
    if 0 in image.size:
        raise CrossfootError("The image is empty")
    layout, side = LAYOUTS[config.layout], config.tile
    columns, rows = layout.grid(*image.size, config)
    image = on_white(image)
    stretched = np.asarray(image.resize((side * columns, side * rows), layout.resampling))
    pixels = stretched.reshape(rows, side, columns, side, 3).swapaxes(1, 2)
    pixels = pixels.reshape(-1, side, side, 3)
    if len(pixels) > 1:
        thumbnail = np.asarray(image.resize((side, side), layout.resampling))
        pixels = np.concatenate([pixels, thumbnail[None]])
    return Tiles(pixels, tuple(layout.marks(columns, rows)))


def on_white(image: Image.Image) -> Image.Image:
    """The image in RGB. Merely dropping transparency would leave black ink on black."""
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("RGB")


def normalise(pixels: np.ndarray, config: VisionConfig) -> np.ndarray:
    """[tiles, side, side, RGB] bytes to the ViT's [tiles, RGB, side, side] floats."""
    mean, std = np.array([config.mean, config.std], np.float32)
    scaled = (pixels.astype(np.float32) / 255 - mean) / std
    return np.ascontiguousarray(scaled.transpose(0, 3, 1, 2))
