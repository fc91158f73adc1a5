"""A nerfacto small enough for a CPU, and the rays that it learns from."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from rondo_calibration.room.capture import Similarity, unit
from rondo_calibration.room.environment import run_job
from rondo_calibration.room.nerf import Nerf

STEPS = 2_500
PIXELS = 128 * 96
"""Of each photo."""
SOFT = (0.1, 0.1, 0.04)
"""How far into the clear space, or under the floor, the cost of stopping light reaches its full size, in metres."""
NERFACTO = {
    "implementation": "torch",
    "num_levels": 6,
    "max_res": 400,
    "log2_hashmap_size": 16,
    "hidden_dim": 32,
    "hidden_dim_color": 32,
    "use_appearance_embedding": False,
    "num_proposal_iterations": 1,
    "num_proposal_samples_per_ray": [48],
    "num_nerf_samples_per_ray": 16,
    "proposal_net_args_list": [{"use_linear": True, "log2_hashmap_size": 16, "num_levels": 3, "max_res": 96}],
    "proposal_weights_anneal_max_num_iters": 300,
    "proposal_warmup": 1000,
    "proposal_update_every": 2,
    "near_plane": 0.03,
    "far_plane": 8.0,
    "distortion_loss_mult": 0.01,
    "average_init_density": 0.1,
}


def model_frame(positions: np.ndarray, arena: tuple[float, float]) -> Similarity:
    """nerfacto is sharpest within a unit cube, so that holds the arena, the cameras and some of what is around."""
    scale = 1 / (max(*np.divide(arena, 2), np.abs(positions[:, :2]).max()) + 1.0)
    return Similarity(scale, np.eye(3), np.array([0, 0, -scale]))


def training_rays(nerf: Nerf) -> dict[str, np.ndarray]:
    """In the model's frame. A row of `pixels` or `landmarks` is a photo's index, a direction, then RGB or a distance.

    `cameras` are the photos' positions, and `clear` is the clear space's low corner, its high corner, and `SOFT`.
    """
    views, pixels, landmarks = [view.moved(nerf.from_arena) for view in nerf.trained_views], [], []
    for index, view in enumerate(views):
        share = np.sqrt(PIXELS / (view.lens.width * view.lens.height))
        size = (max(1, round(share * view.lens.width)), max(1, round(share * view.lens.height)))
        seen = np.concatenate([view.directions(*size), view.picture(size) / 255], -1).reshape(-1, 6)
        pixels.append(np.insert(seen, 0, index, 1))
        offsets = view.landmarks - view.position
        landmarks.append(np.insert(np.c_[unit(offsets), np.linalg.norm(offsets, axis=1)], 0, index, 1))
    corners = nerf.from_arena(np.array([nerf.clear * (-1, -1, 0), nerf.clear]))
    rays = {
        "cameras": np.array([view.position for view in views]),
        "clear": np.vstack([corners, np.multiply(SOFT, nerf.from_arena.scale)]),
        "pixels": np.concatenate(pixels),
        "landmarks": np.concatenate(landmarks),
    }
    return {name: np.asarray(values, np.float32) for name, values in rays.items()}


def train(nerf: Nerf, steps: int | None, minutes: float | None, device: str | None) -> dict[str, Any]:
    """Bring `nerf.checkpoint` to the end of its budget, and return the `steps` and `seconds` spent on it in all."""
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(rays := Path(scratch) / "rays.npz", allow_pickle=False, **training_rays(nerf))
        job = {"config": nerf.config, "checkpoint": nerf.checkpoint, "rays": rays}
        return run_job("Training", "train", device, **job, steps=steps, seconds=minutes and 60 * minutes)
