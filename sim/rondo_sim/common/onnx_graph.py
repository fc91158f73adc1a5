"""From a torch module to ONNX."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from rondo_core.errors import RondoError


@contextmanager
def exporting(code: Sequence[str]) -> Iterator[None]:
    """Where a lab's own `code` is part of the module, a failure to export is put down to it."""
    try:
        yield
    except torch.onnx.OnnxExporterError as error:
        if not code:
            raise
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise RondoError(
            f"{' or '.join(code)} cannot be exported to ONNX: {cause}\nUse torch operations on real numbers, with "
            "torch.where in place of `if`, and no .item(), len() or numpy"
        ) from None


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
