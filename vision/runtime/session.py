"""Runs a converted model. This needs numpy and ONNX Runtime, and not torch."""

import os
import sys
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
import psutil

from ..backend import Step
from ..config import ModelConfig
from ..errors import CrossfootError

# The longest sequence. The answerer's cache is then 0.8 GB.
CONTEXT = 8192
# Enough tokens to run each expert's product at full speed, while activations stay in cache.
CHUNK = 256
# Attention holds a score for each new token and each row, so chunks shrink as the rows grow.
MOST_SCORES = 2**19
HIDDEN = np.float32(-1e30)

Cache = dict[str, np.ndarray]


def thread_count() -> int:
    """One for each physical core that this process may use, unless CROSSFOOT_THREADS says."""
    if chosen := os.environ.get("CROSSFOOT_THREADS"):
        if not chosen.isdecimal() or not int(chosen):
            raise CrossfootError("CROSSFOOT_THREADS must be a whole number above zero")
        return int(chosen)
    cores = psutil.cpu_count(logical=False) or 1
    return min(cores, len(os.sched_getaffinity(0))) if sys.platform == "linux" else cores


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The graph is written as it should run, and optimising it would only delay the start.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.intra_op_num_threads = thread_count()
    options.log_severity_level = 3
    # A thread that spins for longer takes the processor from its partner on a busy machine.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class Int8Backend:
    def __init__(self, converted: Path, config: ModelConfig) -> None:
        self.converted, self.config = converted, config
        self.context = min(config.context, CONTEXT)
        self.decoder = open_session(converted / "decoder.onnx")
        self.embedding = np.load(converted / "embedding.npy", mmap_mode="r")
        self._cache_widths = {
            put.name: put.shape[-1] for put in self.decoder.get_inputs() if "rows" in put.shape
        }

    @cached_property
    def encoder(self) -> onnxruntime.InferenceSession:
        return open_session(self.converted / "encoder.onnx")

    def chunk(self, rows: int) -> int:
        return min(CHUNK, max(1, MOST_SCORES // (rows + CHUNK)))

    def new_cache(self) -> Cache:
        return {
            name: np.empty((0, width), np.float32) for name, width in self._cache_widths.items()
        }

    def resize(self, cache: Cache, capacity: int, rows: int) -> None:
        for name, width in self._cache_widths.items():
            store = np.empty((capacity, width), np.float32)
            store[:rows] = cache[name][:rows]
            cache[name] = store

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        return np.array([self.encoder.run(None, {"pixels": tile})[0] for tile in pixels])

    def step(self, cache: Cache, step: Step) -> np.ndarray:
        x = self.embedding[step.tokens.clip(min=0)].astype(np.float32) * self.config.embedding_scale
        x[step.tokens < 0] = step.image_vectors
        rows, visible = step.start + len(x), step.visible
        if visible is None:
            visible = np.tri(len(x), rows, step.start, bool)
        mask = np.where(visible, np.float32(0), HIDDEN)
        inputs = {
            "x": x,
            # The kernels cannot all take no rows.
            "wanted": step.wanted if len(step.wanted) else np.zeros(1, np.int64),
            "positions": step.positions[None],
            "start": np.array([step.start], np.int64),
            "mask": mask.repeat(self.config.heads // self.config.kv_heads, 0),
        }
        binding = self.decoder.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("result")
        for name, store in cache.items():
            place = ("cpu", 0, np.float32, (1, rows, store.shape[1]), store.ctypes.data)
            binding.bind_input(name, *place)
            binding.bind_output(f"new.{name}", *place)
        self.decoder.run_with_iobinding(binding)
        return binding.get_outputs()[0].numpy()[: len(step.wanted)].copy()
