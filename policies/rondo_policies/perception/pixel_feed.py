"""What a pixel policy is shown in training: frames in the students' worlds, and a simulated detector in the rest.

The detector has the camera's field of view and delay, and errs about as a trained encoder does. It costs a tenth of
a frame, so most of the looking is learned on it.
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from rondo_core.camera import IMAGE
from rondo_core.readings import SIDE, Readings
from rondo_core.robot.drive import length
from rondo_policies.common.vectors import axes, bearing
from rondo_policies.perception.landmarks import ENDS, Landmarks
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.percept import PERCEPT, TRUE_PERCEPT, Percept, doubled, rotated
from rondo_sim.env.environment import Environment
from rondo_sim.sensors.camera.detector import Detector, Sightings

WHEREABOUTS = "whereabouts"
RAY_ERROR, RANGE_ERROR, PLACE_ERROR, HEADING_ERROR = 0.012, 0.08, 0.07, 0.09
"""Deviations: in radians, as a share of the range, as a share of half the arena's length, and in radians."""
ERROR_SECONDS = 0.3
"""An error lasts about this long."""
MISSES = 0.04
SMALLEST = 1.0, 2.5
"""From never seeing a thing to always, in pixels across."""
LOWEST = -0.45, -0.15
"""From having no idea of its place to having one, as the top of the picture rises to the horizon."""
KNOWN_ROOMS, STRANGE_ROOMS = 0.6, 0.15
"""The shares of episodes in which the room tells the ends apart, and in which it misleads. In the rest it is mute."""


class PixelFeed:
    def __init__(self, env: Environment, team: int, worlds: int, either_side: bool) -> None:
        """The first `worlds` are rendered. Only a policy of `either_side` has the reading `side`, here as onboard."""
        self._env, self._team, self._worlds, self._either_side = env, team, worlds, either_side
        self._detector = Detector(env.rig(team), team)
        self._landmarks, self._reach = Landmarks(env.scenario, team, field=-1), env.scenario.arena.size[0] / 2
        self._robot = env.scenario.kit(team)[0]
        sightings = self._detector()
        self._errors = torch.randn(len(sightings.seen), 4 * sightings.seen.shape[1] + 4, device=env.device)
        self._luck = torch.rand(len(sightings.seen), 3, device=env.device)
        """Of each episode: the size of its errors, what its room tells, and which way a strange room points."""

    def look(self, readings: Readings, truth: Readings, motion: EgoMotion, keep: Tensor) -> Readings:
        sightings = self._detector()
        percept = Percept.of(sightings)
        frames = self._env.seen(self._team, worlds=slice(self._worlds))[IMAGE].flatten(0, 1)
        if self._either_side:
            readings = readings | {SIDE.name: self._env.side_shown(self._team).flatten(0, 1)}
        return readings | {
            IMAGE: pad(frames, (0, 0, 0, 0, 0, 0, 0, len(keep) - len(frames))),
            PERCEPT: self._with_errors(percept, sightings, keep).packed(),
            TRUE_PERCEPT: percept.packed(),
            WHEREABOUTS: self._whereabouts(truth),
        }

    def _with_errors(self, percept: Percept, sightings: Sightings, keep: Tensor) -> Percept:
        self._luck = torch.where(keep > 0, self._luck, torch.rand_like(self._luck))
        left = math.exp(-self._env.period / ERROR_SECONDS)
        self._errors = left * self._errors + math.sqrt(1 - left**2) * torch.randn_like(self._errors)
        size, room, strange = self._luck.split(1, -1)
        things, place, heading, glance = (self._errors * (0.5 + size)).split([self._errors.shape[1] - 4, 2, 1, 1], -1)
        ray, further = things.unflatten(1, (-1, 4)).split([3, 1], -1)
        plain = _ramp(sightings.pixels[..., None], *SMALLEST) * (torch.rand_like(further) > MISSES)
        placed = _ramp(sightings.horizon[:, None], *LOWEST) * (torch.rand_like(size) > MISSES)
        forwards = rotated(percept.forwards, _direction(HEADING_ERROR * heading))
        misled = (room < STRANGE_ROOMS) * 2 * math.pi * strange + 2 * HEADING_ERROR * glance
        return percept._replace(
            seen=percept.seen * plain,
            ray=normalize(percept.ray + RAY_ERROR * ray, dim=-1),
            log_range=percept.log_range + RANGE_ERROR * further,
            centre=placed * (percept.centre + PLACE_ERROR * self._reach * place),
            forwards=placed * (room < KNOWN_ROOMS + STRANGE_ROOMS) * rotated(forwards, _direction(misled)),
            axis=placed * doubled(forwards),
        )

    def _whereabouts(self, truth: Readings) -> Tensor:
        """What its memory is fitted to: where each landmark is, how it moves, and which way it has to the far end."""
        position, velocity, there = self._landmarks.truth(truth).split([2, 2, 1], -1)
        way, near = bearing(position), torch.exp(length(position) / (-4 * self._robot.radius))
        places = torch.cat([way, position / self._reach, 2 * near], -1) * there
        onward = bearing(position[:, :1] - position[:, ENDS:])
        lined_up = (onward[..., None, :] @ axes(way[:, ENDS:]))[..., 0, :]
        motion = (velocity[:, ENDS:] / self._robot.drive.max_speed).tanh()
        things = torch.cat([onward, lined_up[..., :1], (2 * lined_up[..., 1:]).tanh(), motion], -1) * there[:, ENDS:]
        return torch.cat([places.flatten(1), things.flatten(1)], 1)


def _ramp(values: Tensor, low: float, high: float) -> Tensor:
    return ((values - low) / (high - low)).clamp(0, 1)


def _direction(angle: Tensor) -> Tensor:
    return torch.cat([angle.cos(), angle.sin()], -1)
