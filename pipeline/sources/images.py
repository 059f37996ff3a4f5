"""Image files as pages without a text layer."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Self

from ...vision.errors import CrossfootError

if TYPE_CHECKING:
    from PIL.Image import Image

SCREEN_DPI = 96  # for a file that states no resolution
LEAST_DPI = 50  # some writers put 1 or 0 for "unknown"


class ImageFile:
    """An open image. Each frame of a TIFF is a page; pages count from 1."""

    def __init__(self, path: Path) -> None:
        from PIL import Image

        self.name = path.name
        try:
            self._file = Image.open(path)
        except Image.DecompressionBombError as error:
            raise CrossfootError(f"{self.name} has too many pixels to read.") from error
        except OSError as error:
            raise CrossfootError(f"{self.name} is not a readable image.") from error
        frames = getattr(self._file, "n_frames", 1)
        self.page_count: int = frames if self._file.format == "TIFF" else 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def size(self, number: int) -> tuple[float, float]:
        """Width and height in points, as displayed."""
        return self._points(self._frame(number))

    def image(self, number: int, dpi: float) -> Image:
        frame = self._frame(number)
        width, height = (max(1, round(side * dpi / 72)) for side in self._points(frame))
        return frame.resize((width, height))

    def native_dpi(self) -> float:
        stated = float(self._file.info.get("dpi", (0, 0))[0])
        return stated if stated >= LEAST_DPI else SCREEN_DPI

    def _points(self, frame: Image) -> tuple[float, float]:
        return frame.width * 72 / self.native_dpi(), frame.height * 72 / self.native_dpi()

    def _frame(self, number: int) -> Image:
        from PIL import Image, ImageOps

        try:
            self._file.seek(number - 1)
            frame = ImageOps.exif_transpose(self._file).convert("RGBA")
        except (OSError, SyntaxError, EOFError) as error:
            raise CrossfootError(f"{self.name} is cut short or damaged.") from error
        paper = Image.new("RGBA", frame.size, "white")
        return Image.alpha_composite(paper, frame).convert("RGB")
