"""Builds an ONNX graph, streaming its weights to a file so that they never pile up in memory."""

import itertools
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

# The name of a tensor in the graph, or a constant.
Value = str | np.ndarray

OPSETS = {"": 24, "com.microsoft": 1}
# Smaller constants stay in the graph, where shape inference can read them.
INLINE_BYTES = 1024
ALIGNMENT = 64


class Graph:
    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._shared: dict[tuple[Any, ...], str] = {}
        self._inputs: dict[str, ValueInfoProto] = {}
        self._outputs: list[ValueInfoProto] = []
        self._names = (f"t{index}" for index in itertools.count())

    def input(self, name: str, dtype: type, shape: list[int | str] | None = None) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs[name] = helper.make_tensor_value_info(name, kind, shape)
        return name

    def output(self, name: str) -> str:
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return name

    def constant(self, array: np.ndarray, *, shared: bool = False) -> str:
        """With `shared`, as for all small ones, equal constants are stored once."""
        small = array.nbytes < INLINE_BYTES
        key = (array.dtype, array.shape, array.tobytes()) if small or shared else ()
        if key in self._shared:
            return self._shared[key]
        name = next(self._names)
        if key:
            self._shared[key] = name
        self._constants.append(
            numpy_helper.from_array(array, name) if small else self._stored(array, name)
        )
        return name

    def _stored(self, array: np.ndarray, name: str) -> TensorProto:
        self._weights.write(bytes(-self._weights.tell() % ALIGNMENT))
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(
            name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL
        )
        file, offset = Path(self._weights.name).name, self._weights.tell()
        for key, value in {"location": file, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(np.ascontiguousarray(array).data)
        return tensor

    def node(
        self, operator: str, *inputs: Value, outputs: int | list[str], **attrs: Any
    ) -> list[str]:
        """`operator` may start with a domain. An empty name is an input or output left out."""
        names = (
            outputs if isinstance(outputs, list) else [next(self._names) for _ in range(outputs)]
        )
        domain, _, kind = operator.rpartition(".")
        sources = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, sources, names, domain=domain, **attrs))
        return names

    def __call__(self, operator: str, *inputs: Value, **attrs: Any) -> str:
        """A node with one output."""
        return self.node(operator, *inputs, outputs=1, **attrs)[0]

    def name(self) -> str:
        return next(self._names)

    def reshape(self, x: Value, *shape: int) -> str:
        return self("Reshape", x, integers(*shape))

    def save(self, path: Path) -> None:
        inputs = list(self._inputs.values())
        graph = helper.make_graph(self._nodes, path.stem, inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=12)
        path.write_bytes(model.SerializeToString())


def integers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)
