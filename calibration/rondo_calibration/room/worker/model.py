"""nerfstudio's nerfacto, built without a download and loaded without running a checkpoint's code."""

from __future__ import annotations

import dataclasses
import warnings
from typing import Any
from unittest.mock import patch

import torch

# nerfstudio decorates two fisheye functions with TorchScript, which torch has dropped.
with patch.object(torch.jit, "script", lambda function: function, create=True), warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)
    from nerfstudio.cameras.camera_optimizers import CameraOptimizerConfig
    from nerfstudio.cameras.rays import RayBundle
    from nerfstudio.data.scene_box import SceneBox
    from nerfstudio.field_components.encodings import HashEncoding
    from nerfstudio.models.nerfacto import NerfactoModel, NerfactoModelConfig
    from nerfstudio.utils.external import TCNN_EXISTS

from .checkpoint import PREFIX, Refusal, read_checkpoint


def build(config: dict[str, Any], device: str, photos: int = 1, plain: bool = False) -> NerfactoModel:
    """With `plain`, every line that renders is nerfstudio's own."""
    known = {field.name for field in dataclasses.fields(NerfactoModelConfig)} - {"_target", "camera_optimizer"}
    settings = {key: value for key, value in config.items() if key in known}
    # Its LPIPS metric would download weights.
    with patch("torchmetrics.image.lpip.LearnedPerceptualImagePatchSimilarity", torch.nn.Identity):
        model = NerfactoModelConfig(**settings, camera_optimizer=CameraOptimizerConfig(mode="off")).setup(
            scene_box=SceneBox(torch.tensor([[-1.0] * 3, [1.0] * 3])), num_train_data=photos
        )
    if device == "cpu" and not plain:
        from .hash_grid import speed_up

        for module in model.modules():
            if isinstance(module, HashEncoding):
                speed_up(module)
        if model.field.spatial_distortion:
            model.field.spatial_distortion.forward = _contract
    return model.to(device)


def _contract(points: torch.Tensor) -> torch.Tensor:
    """nerfstudio's scene contraction, without torch's infinity norm, which is very slow on a CPU."""
    x, y, z = points.abs().unbind(-1)
    size = x.maximum(y).maximum(z).clamp(min=1)
    return points * ((2 - 1 / size) / size)[..., None]


def load(config: dict[str, Any], path: str, device: str, plain: bool = False) -> NerfactoModel:
    named = {key.replace("module.", ""): value for key, value in read_checkpoint(path)["pipeline"].items()}
    weights = {
        key[len(PREFIX) :]: value
        for key, value in named.items()
        if key.startswith(PREFIX) and not key[len(PREFIX) :].startswith(("lpips.", "camera_optimizer."))
    }
    fused = any(key.endswith(".params") for key in weights)
    if fused and not TCNN_EXISTS:
        raise Refusal(
            f"{path} was trained with tiny-cuda-nn; set RONDO_NERFSTUDIO_PYTHON to the Python that trained it, "
            "or train with --pipeline.model.implementation torch"
        )
    photos = len(weights.get("field.embedding_appearance.embedding.weight", [0]))
    model = build({**config, "implementation": "tcnn" if fused else "torch"}, device, photos, plain)
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        cause = str(error).splitlines()[1].strip()[:200]
        raise Refusal(f"{path} does not fit nerfstudio 1.1.5's nerfacto with this run's settings: {cause}") from None
    return model


def bundle(origins: torch.Tensor, directions: torch.Tensor) -> RayBundle:
    ones = torch.ones_like(origins[:, :1])
    return RayBundle(origins, directions, pixel_area=ones, camera_indices=torch.zeros_like(ones, dtype=torch.long))
