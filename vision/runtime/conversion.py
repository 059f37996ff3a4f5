"""Converts a checkpoint for the int8 runtime, once, into the user's cache folder.

A conversion appears under its name only when it is whole, so an interrupted one is simply redone.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ..errors import CrossfootError

# Raise this whenever a change to the modules or the kernels changes the exported graph.
FORMAT = 1
SIZES = "sizes.json"


def converted(checkpoint: Path) -> Path:
    """The folder of the checkpoint's graphs, made now if it is missing, stale or damaged."""
    root = Path(os.environ.get("CROSSFOOT_CACHE") or user_cache_path("crossfoot")) / "models"
    home = root / _digest(str(checkpoint.resolve()))
    sources = [checkpoint / "config.json", *sorted(checkpoint.glob("*.safetensors"))]
    try:
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sources]
        target = home / f"v{FORMAT}-{_digest(repr(stamps))}"
        if not _is_whole(target):
            root.mkdir(parents=True, exist_ok=True)
            with FileLock(home.with_suffix(".lock")):
                if not _is_whole(target):
                    _convert(checkpoint, target)
    except OSError as error:
        raise CrossfootError(f"Cannot convert the model into {root}: {error}") from error
    return target


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def _convert(checkpoint: Path, target: Path) -> None:
    # Whatever is here is this checkpoint's own: an older conversion, or an unfinished one.
    shutil.rmtree(target.parent, ignore_errors=True)
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "graphs")
        draft.mkdir()
        # A process of its own takes torch's memory with it, and tracing is not thread-safe.
        command = [sys.executable, "-P", "-m", f"{__package__}.export", checkpoint.resolve(), draft]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        if result.returncode:
            cause = result.stdout.decode(errors="replace").strip()
            raise CrossfootError(cause or f"Converting {checkpoint} stopped before it was done")
        sizes = {}
        for file in draft.iterdir():
            with file.open("ab") as written:
                os.fsync(written.fileno())
            sizes[file.name] = file.stat().st_size
        (draft / SIZES).write_text(json.dumps(sizes))
        draft.rename(target)
