"""Warp, as Rondo's own kernels use it: quiet, and in step with torch."""

from typing import Any

import torch
import warp as wp

wp.config.log_level = wp.LOG_WARNING  # Its greeting would land in `--json` output.
wp.init()


def launch(kernel: Any, dim: int | tuple[int, ...], device: torch.device, *arguments: Any) -> None:
    """Contiguous tensors may stand for arrays. On CUDA it runs on torch's stream, so neither waits for the other."""
    stream = wp.stream_from_torch(device) if device.type == "cuda" else None
    wp.launch(kernel, dim, arguments, device=str(device), stream=stream)
