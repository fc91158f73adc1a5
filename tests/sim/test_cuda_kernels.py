"""Rondo's kernels compile for CUDA. That takes no GPU, and does not show that they run on one."""

import re
from importlib import import_module
from pathlib import Path

import pytest
import warp as wp

ROOT = Path(__file__).parents[2]
KERNEL = re.compile(r"\b(?:wp|warp)\.[kK]ernel\b|from warp import .*\bkernel\b")
ARCHITECTURE = 80


def modules_with_kernels():
    """Found in the sources, so that none can be left out."""
    sources = (path for path in sorted(ROOT.glob("*/rondo_*/**/*.py")) if KERNEL.search(path.read_text("utf-8")))
    return [".".join(path.relative_to(ROOT).with_suffix("").parts[1:]).removesuffix(".__init__") for path in sources]


def test_the_search_finds_the_renderer():
    assert "rondo_sim.sensors.camera.renderer" in modules_with_kernels()


@pytest.mark.parametrize("name", modules_with_kernels())
def test_every_kernel_is_in_the_ptx(name, tmp_path):
    source = import_module(name)
    kernels = [
        value for value in vars(source).values() if isinstance(value, wp.Kernel) and value.func.__module__ == name
    ]
    declared = len(KERNEL.findall(Path(source.__file__).read_text("utf-8")))
    assert len(kernels) >= declared, "a kernel that is made inside a function would be left out"
    ptx = ""
    for module in {kernel.module for kernel in kernels}:
        (path,) = wp.compile_aot_module(module, arch=ARCHITECTURE, module_dir=tmp_path, use_ptx=True)
        ptx += path.read_text()
    assert f".target sm_{ARCHITECTURE}" in ptx
    for kernel in kernels:
        assert re.search(rf"\.entry \w*{kernel.key}_\w+_cuda_kernel_forward", ptx), kernel.key
