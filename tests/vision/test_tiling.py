import numpy as np
import pytest
from PIL import Image

from crossfoot.vision.config import VisionConfig
from crossfoot.vision.errors import CrossfootError
from crossfoot.vision.tiling import LAYOUTS, cut_tiles, normalise


@pytest.mark.parametrize(
    ("size", "most", "grid", "tokens"),
    [
        ((100, 100), 9, (1, 1), 256),
        ((448, 448), 9, (1, 1), 256),
        ((600, 600), 9, (1, 1), 256),
        ((800, 800), 9, (2, 2), 1280),
        ((1000, 1000), 9, (3, 3), 2560),
        ((1920, 1080), 9, (4, 2), 2304),
        ((3000, 500), 9, (6, 1), 1792),
        ((600, 100), 9, (2, 1), 768),
        ((1275, 1650), 9, (2, 3), 1792),
        ((1700, 2200), 9, (2, 3), 1792),
        ((1240, 1754), 9, (2, 3), 1792),
        ((1275, 1650), 4, (2, 2), 1280),
    ],
)
def test_yuan_grid_follows_the_shape(size, most, grid, tokens):
    config = VisionConfig(max_tiles=most)
    assert LAYOUTS["yuan"].grid(*size, config) == grid
    tiles = cut_tiles(Image.new("L", size), config)
    assert len(tiles.pixels) * config.tokens_per_tile == tokens
    assert tiles.marks == ("<BOS><IMAGE>", *[""] * (len(tiles.pixels) - 1), "</IMAGE>")


def test_tiles_run_row_by_row_and_the_thumbnail_is_last():
    quarters = np.kron(np.array([[0, 80], [160, 240]], np.uint8), np.ones((448, 448), np.uint8))
    pixels = cut_tiles(Image.fromarray(quarters), VisionConfig()).pixels
    assert [round(tile.mean()) for tile in pixels] == [0, 80, 160, 240, 120]


def test_pixels_are_normalised_by_channel():
    pixels = cut_tiles(Image.new("RGB", (9, 9), (255, 0, 0)), VisionConfig()).pixels
    expected = [(1 - 0.485) / 0.229, -0.456 / 0.224, -0.406 / 0.225]
    assert normalise(pixels, VisionConfig())[0, :, 5, 5] == pytest.approx(expected, abs=1e-4)


def test_transparency_becomes_white_paper():
    assert cut_tiles(Image.new("RGBA", (9, 9), (0, 0, 0, 0)), VisionConfig()).pixels.min() == 255


def test_an_empty_image_is_refused():
    with pytest.raises(CrossfootError, match="empty"):
        cut_tiles(Image.new("RGB", (0, 9)), VisionConfig())
