"""Write the sample reports again: `python -m crossfoot.assets.make_samples`."""

from pathlib import Path

from . import SAMPLES
from .chinese_report import chinese_report
from .english_report import add_scanned_leases, english_report


def make_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    earlier = english_report(2023)
    add_scanned_leases(earlier)
    earlier.save(folder / "quillmere_2023.pdf")
    english_report(2024).save(folder / "quillmere_2024.pdf")
    chinese_report(2024).save(folder / "quillmere_china_2024.pdf")


if __name__ == "__main__":
    make_samples(SAMPLES)
