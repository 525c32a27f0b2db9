"""Write ONNX graphs, and read the weights out of them."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from diarist.core.units import Floats

RUNTIME_DOMAIN = "com.microsoft"
# Seven bits: with eight, the paired products saturate on x86 CPUs that lack VNNI.
WEIGHT_LIMIT = 64

Operand = str | NDArray[Any] | np.generic


class Graph:
    """Collects nodes; an array given as an operand becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        output = f"{kind}{len(self._nodes)}"
        inputs = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def affine(self, name: str, weights: Floats, bias: Floats) -> str:
        return self.op("Add", self.op("MatMul", name, weights), bias)

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"constant{len(self._constants)}"
        array = np.asarray(operand)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def serialise(self, source: str, shape: list[int | str], result: str) -> bytes:
        """A model with one float input and one float output."""
        graph = helper.make_graph(
            self._nodes,
            "diarist",
            [helper.make_tensor_value_info(source, onnx.TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return model.SerializeToString()


def round_weights(weights: Floats, axes: tuple[int, ...]) -> tuple[NDArray[np.int8], Floats]:
    """Symmetric integers, and the step of each slice that remains after `axes`."""
    steps = np.maximum(abs(weights).max(axis=axes, keepdims=True), 1e-6) / WEIGHT_LIMIT
    return np.rint(weights / steps).astype(np.int8), steps.squeeze(axes).astype(np.float32)


def read_layers(model: bytes) -> dict[str, list[list[Floats]]]:
    """For each kind of node, in graph order, the constant operands of each such node.

    Exports name their layers differently, but the same network has them in the same order.
    """
    graph = onnx.load_from_string(model).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    layers: dict[str, list[list[Floats]]] = {}
    for node in graph.node:
        operands = [constants[name] for name in node.input if name in constants]
        if node.op_type == "Constant":
            constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        elif node.op_type == "Identity" and operands:
            constants[node.output[0]] = operands[0]
        elif node.op_type == "If":  # the branches' constants count as the node's own
            inner = (n for branch in node.attribute for n in branch.g.node if n.op_type == "Conv")
            operands = [constants[n.input[1]] for n in inner]
        if operands:
            layers.setdefault(node.op_type, []).append(operands)
    return layers
