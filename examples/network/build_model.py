"""Build a small ONNX network, to stand in for a trained one.

It takes 32x32x32 patches of amplitude and of dip, and no other shape. Its weights are set by
hand: `edge` is the lateral change of amplitude beside its own level, and `prob` rises with
that and with dip.

Usage: build_model.py MODEL.onnx
"""

import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

PATCH = (32, 32, 32)


def build() -> onnx.ModelProto:
    across = np.zeros((2, 1, 3, 3, 3), np.float32)
    across[0, 0, :, 1, 1] = across[1, 0, 1, :, 1] = -0.5, 0, 0.5
    weights = {
        "across": across,
        "window": np.full((1, 2, 3, 3, 3), 1 / 27, np.float32),
        "mix": np.array([4, 0.05], np.float32).reshape(1, 2, 1, 1, 1),
        "bias": np.array([-4], np.float32),
        "floor": np.array(1e-12, np.float32),
    }
    node = helper.make_node
    nodes = [
        node("Conv", ["amplitude", "across"], ["slopes"], pads=[1] * 6),
        node("Abs", ["slopes"], ["sizes"]),
        node("Conv", ["sizes", "window"], ["change"], pads=[1] * 6),
        node("Abs", ["amplitude"], ["size"]),
        node("GlobalAveragePool", ["size"], ["mean"]),
        node("Add", ["mean", "floor"], ["level"]),
        node("Div", ["change", "level"], ["edge"]),
        node("Concat", ["edge", "dip"], ["features"], axis=1),
        node("Conv", ["features", "mix", "bias"], ["logit"]),
        node("Sigmoid", ["logit"], ["prob"]),
    ]

    def patches(*names: str) -> list[onnx.ValueInfoProto]:
        shape = (1, 1, *PATCH)
        return [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, shape) for n in names]

    constants = [numpy_helper.from_array(array, name) for name, array in weights.items()]
    graph = helper.make_graph(
        nodes, "edges", patches("amplitude", "dip"), patches("prob", "edge"), constants
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


if __name__ == "__main__":
    onnx.save(build(), sys.argv[1])
