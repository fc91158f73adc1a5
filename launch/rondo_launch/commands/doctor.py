import platform
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rondo_core.errors import RondoError

if TYPE_CHECKING:
    from rondo_sim.common.pinned import PinnedEnvironment

HELP = "say what this machine can run, and how to get the rest"
REINSTALL = "run `make setup` in the checkout, or install Rondo again"


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def run(args: Namespace) -> int:
    print(f"Rondo {version('rondo-robotics')}, Python {platform.python_version()}, {platform.platform()}")
    needed = [
        _report("machine", _machine, REINSTALL),
        _report("mujoco backend", _mujoco, REINSTALL),
        _report("policy files", _policies, REINSTALL),
        _report("video", _video, REINSTALL),
    ]
    _report("warp backend", _warp, REINSTALL)
    _report("isaac backend", _isaac, "`python -m rondo_sim.backends.isaac` installs it; see docs/backends.md")
    _report("CUDA", _cuda, "it needs an NVIDIA GPU and driver; everything also runs without one")
    _report("nerfstudio", _nerfstudio, "the first `rondo room fit` installs it; shipped rooms need none")
    _report("ROS 2", _ros, "source a Humble or Jazzy install to drive robots; docs/deploy.md has the steps")
    return 0 if all(needed) else 1


def _report(name: str, check: Callable[[], str], mend: str) -> bool:
    try:
        print(f"  ok  {name:<16}{check()}", flush=True)
    except Exception as error:  # A broken install can raise anything, and saying so is this command's job.
        print(f"  no  {name:<16}{error}: {mend}", flush=True)
        return False
    return True


def _machine() -> str:
    import psutil

    from rondo_launch.runs.provenance import hardware

    return f"{hardware('cpu')}, {psutil.virtual_memory().total / 2**30:.0f} GiB, torch {version('torch')}"


def _mujoco() -> str:
    from rondo_sim.backends import Compute
    from rondo_sim.env.scenario import Scenario
    from rondo_sim.run.evaluation import evaluate

    evaluate(Scenario.model_validate({"game": {"seconds": 0.5}}), "scripted", "scripted", 2, 0, Compute())
    return f"MuJoCo {version('mujoco')} steps the pursuit scene"


def _policies() -> str:
    from rondo_assets import POLICIES
    from rondo_core.policy_file import PolicyFile

    PolicyFile(POLICIES / "pursuit.onnx")
    return f"ONNX Runtime {version('onnxruntime')} loads the shipped policy"


def _video() -> str:
    import_module("av").Codec("libx264", "w")
    return f"PyAV {version('av')} encodes H.264"


def _warp() -> str:
    import_module("rondo_sim.backends.warp")
    return f"mujoco-warp {version('mujoco-warp')}, the default on CUDA; on a CPU it is slower than mujoco"


def _cuda() -> str:
    import torch

    if not torch.cuda.is_available():
        raise RondoError("torch sees no GPU")
    return ", ".join(torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count()))


def _isaac() -> str:
    from rondo_sim.backends.isaac import ISAAC_LAB

    return _pinned(ISAAC_LAB)


def _nerfstudio() -> str:
    from rondo_calibration.room.environment import NERFSTUDIO

    return _pinned(NERFSTUDIO)


def _pinned(environment: "PinnedEnvironment") -> str:
    if own := environment.own_python():
        return f"left to {own}, as {environment.variable} says"
    if not environment.python():
        raise RondoError("its environment is not made yet")
    return f"{environment.title} in {environment.folder()}"


def _ros() -> str:
    if find_spec("rclpy") is None:
        raise RondoError("rclpy is not installed")
    return "rclpy is installed"
