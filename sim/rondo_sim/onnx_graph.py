"""From a torch module to ONNX."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any

import onnx
import torch
from torch import Tensor, nn


def to_onnx(
    module: nn.Module, example: list[Tensor], axes: list[dict[int, Any]], inputs: Sequence[str], outputs: Sequence[str]
) -> onnx.ModelProto:
    """The module takes its inputs as one list. `axes` are those of each that may have any length."""
    # The exporter warns of its own internals, and of packages that it could do without.
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=inputs,
            output_names=outputs,
            dynamic_shapes=(axes,),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # Stack traces, with the paths of whoever exported.
    return model
