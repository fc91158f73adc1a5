"""What a trained model shows along given rays."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from .model import bundle, load

FRONT = 0.2
"""The share of a ray's light that has been stopped at its `front`."""


def render(config: dict, checkpoint: str, rays: str, out: str, plain: bool, device: str) -> Iterator[dict[str, Any]]:
    model = load(config, checkpoint, device, plain).eval()
    model.config.predict_normals = False
    fronts: list[torch.Tensor] = []

    def find_front(_: Any, __: Any, given: dict[str, Any], ___: Any) -> None:
        sample = (given["weights"].cumsum(1) < FRONT).sum(1, keepdim=True).clamp(max=given["weights"].shape[1] - 1)
        frustums = given["ray_samples"].frustums
        fronts.append(((frustums.starts + frustums.ends) / 2).gather(1, sample)[:, 0])

    model.renderer_expected_depth.register_forward_hook(find_front, with_kwargs=True)
    chunks = torch.from_numpy(np.load(rays)).split(1200 if device == "cpu" else 16384)
    seen, started = [], time.process_time()
    for done, chunk in enumerate(chunks, 1):
        with torch.no_grad():
            outputs = model(bundle(*chunk.to(device).unbind(1)))
        seen.append(torch.cat([outputs["rgb"], outputs["depth"], fronts.pop()], 1).cpu())
        yield {"progress": done / len(chunks), "cpu_seconds": time.process_time() - started}
    np.save(out, torch.cat(seen).numpy())
