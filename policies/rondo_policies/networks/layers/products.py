"""Matrix products outside autograd. On AMD, torch's BLAS leaves AVX-512 unused, and oneDNN is twice as fast."""

import torch
from torch import Tensor

WIDE_VECTORS = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
LEAST_ROWS, LEAST_COLUMNS = 384, 8
"""Below these, the call costs more than it gains."""


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None, rectified: bool = False) -> Tensor:
    """`rows @ weight.T + bias`, and then a ReLU if `rectified`."""
    if _pays(rows, weight):
        # With a strided weight it falls back on a kernel that is a thousand times slower.
        after = "relu" if rectified else "none"
        return torch.ops.mkldnn._linear_pointwise(rows, weight.contiguous(), bias, after, [], "")
    output = rows @ weight.T if bias is None else torch.addmm(bias, rows, weight.T)
    return output.relu_() if rectified else output


def add_linear(total: Tensor, rows: Tensor, weight: Tensor) -> Tensor:
    """`total + rows @ weight.T`, perhaps in place."""
    if _pays(rows, weight):
        return torch.ops.mkldnn._linear_pointwise.binary(rows, total, weight.contiguous(), None, "add")
    return total.addmm_(rows, weight.T)


def weight_gradient(gradient: Tensor, inputs: Tensor) -> Tensor:
    """`gradient.T @ inputs`. BLAS is up to three times as fast when the result's rows fill whole vectors."""
    return gradient.T @ inputs if gradient.shape[1] % 8 else (inputs.T @ gradient).T


def _pays(rows: Tensor, weight: Tensor) -> bool:
    usable = WIDE_VECTORS and torch.backends.mkldnn.enabled and not torch.compiler.is_exporting()
    usable = usable and rows.is_cpu and rows.dtype == torch.float32
    return bool(usable) and rows.shape[0] >= LEAST_ROWS and min(weight.shape) >= LEAST_COLUMNS
