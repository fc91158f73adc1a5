"""What a machine lacks: a GPU, a backend, or memory."""

from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch

from rondo_policies.training.trainer import Trainer

SMALL = ("train", "pursuit", "--set", "training.worlds=4", "--device", "cpu")


@pytest.mark.parametrize(
    ("build", "visible", "mend"),
    [(None, None, "CUDA build of torch"), ("13.0", "", "CUDA_VISIBLE_DEVICES"), ("13.0", None, "driver for CUDA 13.0")],
)
def test_an_absent_gpu_is_explained_and_never_replaced(rondo, monkeypatch, tmp_path, build, visible, mend):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setattr(torch.version, "cuda", build)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    code, _, message = rondo("train", "pursuit", "--device", "cuda")
    assert code == 2 and mend in message and not list(tmp_path.iterdir())


def test_an_absent_backend_is_explained(rondo, monkeypatch):
    monkeypatch.setattr("rondo_sim.backends.find_spec", lambda _: None)
    code, _, message = rondo("eval", "pursuit", "--backend", "warp")
    assert code == 2 and "pip install mujoco-warp" in message


def on_the_gpu():
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize(
    ("allocate", "place"),
    [(lambda: torch.empty(2**58), "this machine"), (lambda: np.empty(2**58), "this machine"), (on_the_gpu, "the GPU")],
)
def test_a_failed_allocation_names_the_setting_to_lower(rondo, monkeypatch, allocate, place):
    monkeypatch.setattr(Trainer, "__init__", lambda *_: allocate())
    code, _, message = rondo(*SMALL)
    assert code == 2 and f"{place} ran out of memory; lower training.worlds" in message


def test_another_failure_is_not_blamed_on_memory(rondo, monkeypatch):
    monkeypatch.setattr(Trainer, "__init__", lambda *_: torch.ones(2) @ torch.ones(3))
    with pytest.raises(RuntimeError):
        rondo(*SMALL)


def test_a_rollout_that_cannot_fit_is_refused_before_it_is_allocated(rondo, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=300e6))
    code, _, message = rondo(*SMALL, "--set", "training.worlds=256", "--set", "training.steps=1024")
    assert code == 2 and "training.steps (1,024)" in message
