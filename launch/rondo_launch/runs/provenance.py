"""Which code and which machine made a result."""

import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from shutil import which

import torch

from rondo_policies.common import ranks
from rondo_sim.common.cores import cores

CHECKOUT = Path(__file__).parents[3]


def commit() -> str:
    """The checkout's commit or, for an installed package, its version."""
    if not (CHECKOUT / ".git").exists() or not which("git"):
        return f"v{version('rondo-robotics')}"
    command = ["git", "-C", str(CHECKOUT), "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def hardware(device: str) -> str:
    processor = f"{cores()}-core {platform.machine()}"
    own = processor if device == "cpu" else f"{torch.cuda.get_device_name(device)}, {processor}"
    return own if ranks.count() == 1 else f"{ranks.count()} × {own}"
