"""Traces a torch module down to the leaves that have kernels, and writes it as an ONNX graph.

How the leaves are wired is read from the modules' own `forward`, and is written nowhere else.
"""

import operator
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, fx, nn
from torch.nn import functional

from ..errors import CrossfootError
from ..network.checkpoint import load_network
from .graph import Graph, Value, integers
from .kernels import KERNELS, floats, silu


def _value(operand: Value | float) -> Value:
    return np.array(operand, np.float32) if isinstance(operand, int | float) else operand


def _multiply(graph: Graph, x: str, y: Value | float) -> str:
    return x if isinstance(y, float) and y == 1 else graph("Mul", x, _value(y))


# Functions, and tensor methods by name. Graphs have no batch axis, so axes count from the end.
OPERATIONS: dict[Any, Callable[..., Any]] = {
    operator.add: lambda graph, x, y: graph("Add", x, _value(y)),
    operator.mul: _multiply,
    operator.getitem: lambda graph, parts, index: parts[index],
    getattr: lambda graph, x, name: {"shape": [1]}[name],  # Only for the batch size.
    functional.silu: lambda graph, x, inplace: silu(graph, x),
    "chunk": lambda graph, x, n, axis: graph.node("Split", x, outputs=n, num_outputs=n, axis=axis),
    "expand": lambda graph, x, *sizes: x,  # Only ever over the batch.
    "float": lambda graph, x: x,
    "index_select": lambda graph, x, axis, rows: graph("Gather", x, rows, axis=axis),
    "softmax": lambda graph, x, axis: graph("Softmax", x, axis=axis),
    "sum": lambda graph, x, axis: graph("ReduceSum", x, integers(axis), keepdims=0),
    "unsqueeze": lambda graph, x, axis: graph("Unsqueeze", x, integers(axis)),
    torch.cat: lambda graph, parts, dim: graph("Concat", *parts, axis=dim if dim < 0 else dim - 1),
}


class _Tracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        return type(m) in KERNELS


class _Writer(fx.Interpreter):
    def __init__(self, module: nn.Module, graph: Graph, advance: Callable[[int], None]) -> None:
        super().__init__(module, graph=_Tracer().trace(module))
        self.onnx, self.advance = graph, advance

    def call_module(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        module = self.fetch_attr(target)
        result = KERNELS[type(module)](self.onnx, module, *args, **kwargs)
        self.advance(sum(weight.numel() for weight in module.parameters()))
        return result

    def call_function(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return OPERATIONS[target](self.onnx, *args, **kwargs)

    def call_method(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.call_function(target, args, kwargs)

    def get_attr(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        weight: Tensor = self.fetch_attr(target)
        return floats(weight.squeeze(0))


def export(
    module: nn.Module, inputs: dict[str, type | None], path: Path, advance: Callable[[int], None]
) -> None:
    """`inputs` are the arguments of `forward`, with None for one that only kernels interpret.

    `advance` is told of each batch of weights done.
    """
    with path.with_suffix(".weights").open("wb") as weights, torch.no_grad():
        graph = Graph(weights)
        arguments = [dtype and graph.input(name, dtype) for name, dtype in inputs.items()]
        result = _Writer(module, graph, advance).run(*arguments)
        graph.node("Identity", result, outputs=[graph.output("result")])
        graph.save(path)


def export_checkpoint(checkpoint: Path, target: Path) -> None:
    network = load_network(checkpoint, dtype=None)
    total = sum(
        w.numel() for part in (network.decoder, network.encoder) if part for w in part.parameters()
    )
    with Progress(console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task("Converting the model for this CPU, once", total=total)

        def advance(weights: int) -> None:
            progress.advance(task, weights)

        inputs = {"x": np.float32, "context": None, "wanted": np.int64}
        export(network.decoder, inputs, target / "decoder.onnx", advance)
        if network.encoder:
            export(network.encoder, {"pixels": np.float32}, target / "encoder.onnx", advance)
        np.save(target / "embedding.npy", network.embedding.weight.half().numpy())
        progress.update(task, completed=total)


if __name__ == "__main__":
    # Many small products: more threads would only wait for each other.
    torch.set_num_threads(1)
    try:
        export_checkpoint(Path(sys.argv[1]), Path(sys.argv[2]))
    except (CrossfootError, OSError) as error:
        print(f"The model could not be converted. {error}")
        sys.exit(1)
