"""Files that ship with Crossfoot."""

from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")


def samples() -> list[Path]:
    """The sample reports of an invented company, in name order. `make_samples` writes them."""
    return sorted(SAMPLES.glob("*.pdf"))
