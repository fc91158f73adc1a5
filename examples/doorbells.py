"""A task of your own, with its own fittings and contact sensors: two robots press two bells at the same time.

rondo train examples/doorbells.py:Doorbells
rondo eval examples/doorbells.py:Doorbells --policy examples/doorbells.py:ringers
"""

from typing import Any, ClassVar

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_launch import Task, Verdict

SIDES = (-1, 1)


class Doorbells(Task):
    class Rules(Task.Rules):
        seconds: float = 10.0
        spacing: float = 1.6
        """Between the two posts that carry the bells, in metres."""

    defaults: ClassVar[dict[str, Any]] = {
        "teams": [2, 0],
        "arena": {"obstacles": 0},
        "training": {"samples": 3_000_000},
    }

    @classmethod
    def build(cls, spec: mujoco.MjSpec, config: Any) -> None:
        """Each post has a sensor, which counts its contacts."""
        for side in SIDES:
            name, place = f"bell{side}", [side * config.game.spacing / 2, 0, 0.1]
            post = {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "size": [0.15, 0.1, 0], "contype": 0, "conaffinity": 2}
            spec.worldbody.add_geom(name=name, pos=place, **post)
            count = {"type": mujoco.mjtSensor.mjSENS_CONTACT, "intprm": [1, 0, 1]}
            spec.add_sensor(name=name, objtype=mujoco.mjtObj.mjOBJ_GEOM, objname=name, **count)

    def step(self, state: Any) -> Verdict:
        pressed = torch.cat([state.sensors[f"bell{side}"] for side in SIDES], 1) > 0
        rung = pressed.all(1) & (self.world.steps > 5)  # A robot may begin against a post.
        return Verdict(result=rung.long(), rewards={"rung": rung[:, None].float()})

    def result_on_time(self) -> int:
        return -1

    def potentials(self, state: Any, alive: Tensor) -> dict[str, Tensor]:
        """The robot that is further along x should take the bell that is. Places are x + iy."""
        x = state.position.real
        side = torch.where(x > x.mean(1, keepdim=True), 1, -1)
        return {"nearness": -(state.position - side * self.world.scenario.game.spacing / 2).abs()}


def ringers(readings: dict[str, np.ndarray]) -> np.ndarray:
    """The scripted team. It shares the bells out in the same way, and each robot drives straight at its own."""
    walls, mate = readings["walls"], readings["teammates"][:, 0, :2] @ [1, 1j]
    place, x_axis = (walls[:, 2:, 2] - walls[:, :2, 2]) @ [0.5, 0.5j], walls[:, 0, :2] @ [1, 1j]
    bell = np.where((mate / x_axis).real < 0, 1, -1) * Doorbells.Rules().spacing / 2
    bearing = np.angle((bell - place) * x_axis)
    ahead = np.cos(bearing)
    return np.stack([0.22 * ahead**3, 2.5 * np.sin(bearing) * np.sign(ahead)], axis=1)
