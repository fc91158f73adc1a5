"""Trains nerfacto on rays, with nerfstudio's losses and what is known of the room's shape."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .checkpoint import PREFIX, read_checkpoint
from .model import build, bundle, load

PIXELS, LANDMARKS = 896, 128
"""Rays in a step."""
RATE, LAST_RATE = 0.02, 0.002
DEPTH_WEIGHT, CLEAR_WEIGHT = 0.02, 0.01
SAVE_SECONDS, FIRST_SAVE = 10, 50
"""The first save is at a step, so that a folder that cannot take it is found early on any machine."""


def train(
    config: dict, checkpoint: str, rays: str, steps: int | None, seconds: float | None, device: str
) -> Iterator[dict[str, Any]]:
    """Goes on from `checkpoint` if it is there. `rays` is described in `training.training_rays`."""
    torch.manual_seed(0)
    data = {name: torch.from_numpy(values).to(device) for name, values in np.load(rays).items()}
    resumed = Path(checkpoint).exists()
    model = (load(config, checkpoint, device) if resumed else build(config, device)).train()
    # The logarithm of each photo's exposure, in each channel. Left to the model, it would be explained with fog.
    gains = torch.zeros(len(data["cameras"]), 3, device=device, requires_grad=True)
    groups = [{"params": [p for p in model.parameters() if p.numel()]}, {"params": [gains]}]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), eps=1e-15, fused=True)
    step, spent = 0, 0.0
    if resumed:
        saved = read_checkpoint(checkpoint)
        step, spent, gains.data = saved["step"], saved["seconds"], saved["gains"].to(device)
        optimiser.load_state_dict(saved["optimiser"])
    _make_matte(model)

    def progress() -> float:
        return min(1.0, spent / seconds if seconds else step / (steps or 1))

    def save() -> None:
        weights = {PREFIX + key: value for key, value in model.state_dict().items()}
        state = {"step": step, "seconds": spent, "gains": gains.detach(), "optimiser": optimiser.state_dict()}
        with (draft := Path(checkpoint).with_suffix(".draft")).open("wb") as file:
            torch.save({"pipeline": weights, **state}, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(checkpoint)

    callbacks, saved_at = model.get_training_callbacks(None), spent
    while progress() < 1:
        started = time.perf_counter()
        torch.manual_seed(step)  # So that a resumed fit draws the rays that it would have drawn.
        rate = RATE * (LAST_RATE / RATE) ** (progress() ** 2) * min(1, (step + 1) / 30)
        optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, rate / 20
        for callback in callbacks:
            callback.run_callback(step)
        loss, error = _loss(model, data, gains)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        step, spent = step + 1, spent + time.perf_counter() - started
        if spent > saved_at + SAVE_SECONDS or step == FIRST_SAVE or progress() == 1:
            save()
            saved_at = spent
        yield {"progress": progress(), "steps": step, "seconds": spent, "psnr": -10 * error.log10().item()}
    yield {"progress": 1.0, "steps": step, "seconds": spent, "device": device}


def _make_matte(model: Any) -> None:
    """Keep colour from depending on direction: a robot looks from where few photos were taken."""
    first, directions = model.field.mlp_head.layers[0].weight, model.field.direction_encoding.get_out_dim()
    mask = (torch.arange(first.shape[1], device=first.device) >= directions).float()
    first.data *= mask
    first.register_hook(lambda gradient: gradient * mask)


def _loss(model: Any, data: dict[str, torch.Tensor], gains: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    def draw(name: str, count: int) -> torch.Tensor:
        rows = data[name]
        return rows[torch.randint(len(rows), (count,))] if len(rows) else rows

    pixels, landmarks = draw("pixels", PIXELS), draw("landmarks", LANDMARKS)
    rays = torch.cat([pixels[:, :4], landmarks[:, :4]])
    photos, directions = rays[:, 0].long(), rays[:, 1:]
    outputs = model(bundle(data["cameras"][photos], directions))
    outputs["rgb"] = outputs["rgb"][:PIXELS] * (gains - gains.mean(0))[photos[:PIXELS]].exp()
    outputs["accumulation"] = outputs["accumulation"][:PIXELS]
    batch = {"image": pixels[:, 4:]}
    losses = model.get_loss_dict(outputs, batch, model.get_metrics_dict(outputs, batch))

    weights, frustums = outputs["weights_list"][-1][..., 0], outputs["ray_samples_list"][-1].frustums
    # Few photos and few steps leave fog that looks right. So light should stop at COLMAP's landmarks,
    along = (frustums.starts + frustums.ends)[PIXELS:, :, 0] / 2
    closeness = 1 - (2 * (along / landmarks[:, 4:] - 1).abs()).clamp(max=1)
    missed = (1 - (weights[PIXELS:] * closeness).sum(1)).sum() / LANDMARKS
    # and neither in the clear space nor under the floor. These are costs, which a real object can outweigh.
    low, high, soft = data["clear"]
    points = frustums.get_positions()
    inside = (torch.minimum(points - low, high - points) / soft).amin(-1).clamp(0, 1)
    under = ((low[2] - points[..., 2]) / soft[2]).clamp(0, 1)
    # Light that nothing stops takes its last sample's colour, so at no cost a bare wall or a rug would be a hole.
    stray = ((weights * (inside + under)).sum(1) + 1 - weights.sum(1)).mean()
    return sum(losses.values()) + DEPTH_WEIGHT * missed + CLEAR_WEIGHT * stray, losses["rgb_loss"]
