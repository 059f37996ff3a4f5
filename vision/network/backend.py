"""Runs the torch modules as they are: float32 on a CPU, bfloat16 on CUDA."""

from pathlib import Path

import numpy as np
import torch

from ..backend import Step
from .attention import Context, Rows
from .checkpoint import load_network
from .decoder import Network


class TorchBackend:
    def __init__(self, network: Network) -> None:
        self.network, self.config, self.context = network, network.config, network.config.context
        self.device, self.dtype = network.embedding.weight.device, network.embedding.weight.dtype

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> "TorchBackend":
        return cls(
            load_network(folder, torch.float32 if device == "cpu" else torch.bfloat16, device)
        )

    def chunk(self, rows: int) -> int:
        return 2048

    def new_cache(self) -> Rows:
        return Rows(0)

    @torch.inference_mode()
    def resize(self, cache: Rows, capacity: int, rows: int) -> None:
        cache.capacity = capacity
        for key in list(cache.stores):
            cache.write(key, 0, cache.stores.pop(key)[..., :rows, :])

    @torch.inference_mode()
    def encode(self, pixels: np.ndarray) -> np.ndarray:
        assert self.network.encoder
        return self.network.encoder(self._tensor(pixels).to(self.dtype)).float().cpu().numpy()

    @torch.inference_mode()
    def step(self, cache: Rows, step: Step) -> np.ndarray:
        count, visible = len(step.tokens), None
        if step.visible is not None:
            visible = self._tensor(step.visible)
        elif step.start and count > 1:
            shape = (count, step.start + count)
            visible = torch.ones(shape, dtype=torch.bool, device=self.device).tril(step.start)
        logits = self.network(
            self._tensor(step.tokens)[None],
            self._tensor(step.image_vectors) if len(step.image_vectors) else None,
            Context(self._tensor(step.positions), visible, cache, step.start),
            self._tensor(step.wanted),
        )
        return logits[0].float().cpu().numpy()

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)
