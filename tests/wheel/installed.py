"""Run by `make test-wheel`, with the Python of a fresh installation and in an empty folder."""

import subprocess
import sys
from pathlib import Path

import av
import mujoco
import numpy as np

import rondo_launch as rondo
from rondo_assets import ROBOTS, shipped_policies, shipped_rooms
from rondo_launch.cli import main
from rondo_launch.recipes.recipe import load_recipe, shipped_recipes
from rondo_sim.sensors.camera.room import Room

CHECKOUT, INSTALLED = Path(__file__).parents[2], Path(rondo.__file__).parents[1]

assert INSTALLED.is_relative_to(sys.prefix), f"{INSTALLED} is not the installation"
tracked = subprocess.check_output(["git", "-C", CHECKOUT, "ls-files", ":(glob)*/rondo_*/**"], text=True).splitlines()
absent = [name for name in tracked if not (INSTALLED / name.partition("/")[2]).is_file()]
assert tracked and not absent, f"the installation lacks {absent}"

for name in shipped_policies():
    policy = rondo.load_policy(name)
    readings = {
        each["name"]: np.zeros([1, *(size or 1 for size in each["shape"])], each["dtype"])
        for each in policy.metadata["inputs"]
    }
    assert np.isfinite(policy.act(readings)[0]).all(), name
for name in shipped_rooms():
    Room.load(name)
for name in shipped_recipes():
    load_recipe(name)
for model in ROBOTS.glob("*.xml"):
    mujoco.MjModel.from_xml_path(str(model))

subprocess.run([Path(sys.executable).with_name("rondo"), "--version"], check=True)
assert main(["demo", "--minutes", "0.01", "--out", "demo"]) == 0
assert main(["replay", "demo/match.mcap", "--verify", "demo/policy.onnx"]) == 0
with av.open("demo/match.mp4") as video:
    assert video.duration > 0
assert Path("demo/report.html").stat().st_size
print(
    f"The demo ran, and {len(shipped_policies())} policies and {len(shipped_rooms())} rooms loaded, from {INSTALLED}."
)
