"""From a torch module to ONNX."""

import gc
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import onnx
import torch
import torch.fx.config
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


@torch.inference_mode(False)
@torch.enable_grad()
def start_autograd() -> None:
    """Started after an export, it would make threads for a GPU that is not there, and then fail in any fork."""
    torch.ones(1, requires_grad=True).sum().backward()


def to_onnx(
    module: nn.Module, example: list[Tensor], axes: list[dict[int, Any]], inputs: Sequence[str], outputs: Sequence[str]
) -> onnx.ModelProto:
    """The module takes its inputs as one list. `axes` are those of each that may have any length."""
    start_autograd()
    with _quiet(), _without_overheads():
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=inputs,
            output_names=outputs,
            dynamic_shapes=(axes,),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
        assert program is not None
        _optimise(program)
        model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # Stack traces, with the paths of whoever exported.
    return model


def _optimise(program: torch.onnx.ONNXProgram) -> None:
    """The exporter's own optimiser tries every rewrite rule on every node, twice. Here it is once, on fewer nodes."""
    from onnxscript import ir, optimizer, rewriter  # It is slow to import, and most commands export nothing.

    common = ir.passes.common
    tidy = ir.passes.Sequential(
        common.RemoveUnusedNodesPass(),
        common.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0),
        common.LiftSubgraphInitializersToMainGraphPass(),
        common.DeduplicateInitializersPass(),
        common.CommonSubexpressionEliminationPass(),
        common.OutputFixPass(),
        common.NameFixPass(),
    )
    optimizer.inline(program.model)
    optimizer.fold_constants(program.model, onnx_shape_inference=True)
    tidy(program.model)
    rewriter.rewrite(program.model)
    optimizer.fold_constants(program.model, onnx_shape_inference=True)
    tidy(program.model)


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of its own internals, and of packages that it could do without."""
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def _without_overheads() -> Iterator[None]:
    """Tracing makes so many objects that the garbage collector keeps walking the heap, and a stack trace per node."""
    # Isaac Lab's older torch has no such switch, and ignores it.
    collecting, traceless = gc.isenabled(), getattr(torch.fx.config, "do_not_emit_stack_traces", False)
    gc.disable()
    torch.fx.config.do_not_emit_stack_traces = True
    try:
        yield
    finally:
        torch.fx.config.do_not_emit_stack_traces = traceless
        if collecting:
            gc.enable()
