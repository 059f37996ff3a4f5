"""From a model's name to a ready model, once per process."""

import ctypes
import os
import sys
import threading
from pathlib import Path

from .config import ForeignModelError, read_config
from .errors import CrossfootError
from .hub import DEFAULT_MODELS, fetch_checkpoint
from .model import Model

RUNTIMES = ("int8", "float32", "cuda")
# Room for both default models in bfloat16, with their caches.
LEAST_GPU_BYTES = 5e9

_models: dict[str, Model] = {}
_locks: dict[str, threading.Lock] = {}


def load_model(name: str | Path = "answerer") -> Model:
    """`name` is "answerer", "reader", a Hugging Face id, a folder, or an endpoint's URL."""
    name = DEFAULT_MODELS.get(str(name), str(name))
    with _locks.setdefault(name, threading.Lock()):
        if name not in _models:
            _models[name] = _open(name)
        return _models[name]


def convert_model(name: str | Path = "answerer") -> Path:
    """Downloads and converts a model for the CPU now, rather than at its first use."""
    from .runtime.conversion import converted

    folder = fetch_checkpoint(name)
    read_config(folder)
    return converted(folder)


def download_models() -> None:
    """Makes the default answerer and reader ready to use, unless they are so already."""
    for name in DEFAULT_MODELS:
        (convert_model if choose_runtime() == "int8" else fetch_checkpoint)(name)


def choose_runtime() -> str:
    if chosen := os.environ.get("CROSSFOOT_RUNTIME"):
        if chosen not in RUNTIMES:
            raise CrossfootError(f"CROSSFOOT_RUNTIME must be one of {', '.join(RUNTIMES)}")
        if chosen == "cuda" and not _has_cuda():
            raise CrossfootError("CROSSFOOT_RUNTIME is cuda, but torch finds no GPU with bfloat16")
        return chosen
    return "cuda" if _has_cuda(LEAST_GPU_BYTES) else "int8"


def _has_cuda(least_bytes: float = 0) -> bool:
    # Importing torch takes seconds, so it is asked only where there is a driver.
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return (
        torch.cuda.is_available()
        and torch.cuda.is_bf16_supported(including_emulation=False)
        and torch.cuda.get_device_properties(0).total_memory >= least_bytes
    )


def _open(name: str) -> Model:
    if name.startswith(("http://", "https://")):
        from .endpoint import EndpointModel

        return EndpointModel(name)

    from .local import LocalModel

    runtime, folder = choose_runtime(), fetch_checkpoint(name)
    device = "cuda" if runtime == "cuda" else "cpu"
    try:
        config = read_config(folder)
    except ForeignModelError:
        from .foreign import ForeignModel

        return ForeignModel(folder, device)
    if runtime == "int8":
        from .runtime.conversion import converted
        from .runtime.session import Int8Backend

        return LocalModel(folder, Int8Backend(converted(folder), config))

    from .network.backend import TorchBackend

    return LocalModel(folder, TorchBackend.load(folder, device))
