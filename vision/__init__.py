"""The model: tiling, ViT, SwiGLU projector and MoE decoder. Importing this never imports torch."""

import os

# Both libraries read these once, when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from .loading import convert_model, download_models, load_model
from .model import Model

__all__ = ["Model", "convert_model", "download_models", "load_model"]
