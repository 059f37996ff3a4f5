"""From a model's name to a ready model, once per process."""

import threading

from .hub import DEFAULT_MODELS, fetch_checkpoint
from .model import Model

_models: dict[str, Model] = {}
_loading = threading.Lock()


def load_model(name: str = "answerer") -> Model:
    """`name` is "answerer", "reader", a Hugging Face id or a folder."""
    name = DEFAULT_MODELS.get(name, str(name))
    if name not in _models:
        with _loading:
            if name not in _models:
                _models[name] = _open(name)
    return _models[name]


def _open(name: str) -> Model:
    from .local import LocalModel
    from .network.backend import TorchBackend

    folder = fetch_checkpoint(name)
    return LocalModel(folder, TorchBackend.load(folder))
