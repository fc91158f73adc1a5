"""The part of a pixel policy that sees and remembers: an encoder, and a GRU over what that gives."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from rondo_core.camera import IMAGE, Camera
from rondo_core.readings import SIDE
from rondo_core.robot.drive import length
from rondo_policies.adapters.pixels import MOTION
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import bearing
from rondo_policies.networks.memory import TurningGRU
from rondo_policies.networks.pixel_encoder import PixelEncoder
from rondo_policies.networks.precision import in_float32
from rondo_policies.perception.motion import SIZES, EgoMotion
from rondo_policies.perception.percept import FREE, PERCEPT, Percept, doubled, rotated
from rondo_sim.env.scenario import Scenario
from rondo_sim.sensors.camera.detector import kinds

THING_SIZE, PLACE_SIZE = 8, 6
NEAR = 4
"""In the robot's radii."""


class Sight(nn.Module):
    def __init__(self, scenario: Scenario, team: int, camera: Camera, own: int, memory: int) -> None:
        """`own` is the number of further features that `embed` is given."""
        super().__init__()
        robot, things = scenario.kit(team)[0], len(kinds(scenario))
        self._reach, self._near = scenario.arena.size[0] / 2, NEAR * robot.radius
        self._top = robot.drive.max_speed, robot.drive.max_speed, robot.drive.max_turn_rate
        cos, sin = math.cos(camera.pitch), math.sin(camera.pitch)
        self._to_head: list[list[float]] = [[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]
        self.camera = camera
        self.encoder = PixelEncoder(camera, things, self._reach)
        seen = sum(SIZES) + own + THING_SIZE * things + PLACE_SIZE + FREE
        self.stem = nn.Linear(seen, 3 * memory // 4)
        self.width, self.latent_size = seen + self.stem.out_features, memory + memory // 2
        """Of `embed`, and of the memory's latent."""
        self.memory = TurningGRU(self.width, memory, memory // 2, self._top[-1], 1 / robot.control_rate)

    def look(self, parts: Mapping[str, Tensor]) -> tuple[Percept, Tensor]:
        """See `PixelEncoder.forward`."""
        with in_float32(parts[MOTION]):
            up = EgoMotion.unpack(parts[MOTION].float()).up
            up = up @ constant(self._to_head, up).T
        return self.encoder(parts[IMAGE], up, parts[SIDE.name].float())

    def embed(self, parts: Mapping[str, Tensor], own: Tensor) -> Tensor:
        """In training, the percept is among the parts already."""
        with in_float32(own):
            percept = Percept.unpack(parts[PERCEPT].float()) if PERCEPT in parts else self.look(parts)[0]
            motion = EgoMotion.unpack(parts[MOTION].float())
            top = constant(self._top, motion.pan)
            felt = [motion.measured / top, motion.wanted / top, motion.pan, motion.pan_rate / top[-1], motion.up]
            seen = torch.cat([*felt, own.float(), *self._in_the_robots_frame(percept, motion)], -1)
        return torch.cat([seen, self.stem(seen).relu().to(seen.dtype)], -1)

    def _in_the_robots_frame(self, percept: Percept, motion: EgoMotion) -> list[Tensor]:
        pan = torch.cat([motion.pan.cos(), motion.pan.sin()], -1)
        level = (percept.ray @ constant(self._to_head, pan) @ motion.level().mT)[..., :2]
        way = rotated(bearing(level), pan[..., None, :])
        distance = length(level) * percept.log_range.clamp(max=math.log(4 * self._reach)).exp()
        near = torch.exp(distance / -self._near)
        things = [torch.ones_like(near), way, way * distance / self._reach, 2 * near, (4 * way[..., 1:]).tanh()]
        things.append(4 * near * way[..., 1:])
        return [
            (percept.seen * torch.cat(things, -1)).flatten(-2),
            rotated(percept.centre / self._reach, pan),
            rotated(percept.forwards, pan),
            rotated(percept.axis, doubled(pan)),
            percept.free,
        ]
