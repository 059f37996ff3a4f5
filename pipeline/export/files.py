"""Files that appear whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from ...vision.errors import CrossfootError


def write_whole(path: Path, content: bytes) -> None:
    """Write beside `path`, then rename: a failure leaves whatever was there before."""
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise CrossfootError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
