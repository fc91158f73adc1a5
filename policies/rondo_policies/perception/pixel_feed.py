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
from rondo_policies.config.settings import Training
from rondo_policies.perception.detector_errors import (
    HEADING_ERROR,
    LOWEST,
    MISSES,
    PLACE_ERROR,
    RANGE_ERROR,
    RAY_ERROR,
    SMALLEST,
    direction,
    drifted,
    ramp,
)
from rondo_policies.perception.landmarks import ENDS, Landmarks
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.percept import PERCEPT, TRUE_PERCEPT, Percept, doubled, rotated
from rondo_sim.env.environment import Environment
from rondo_sim.sensors.camera.detector import Detector, Sightings

WHEREABOUTS, SIGHT_LINES, STILL = "whereabouts", "sight_lines", "still"
FED = IMAGE, STILL, PERCEPT, TRUE_PERCEPT, WHEREABOUTS, SIGHT_LINES
PLACE_COLUMNS, THING_COLUMNS = 5, 6
"""Of the whereabouts: the columns of each landmark, and those further ones of each that is no end."""
STILL_STEPS = 16
"""Every world is rendered once in so many steps, for the encoder: the students' few would show it few rooms."""
MISLEADING = 3 / 8
"""The share of strange rooms that point the wrong way. The others are mute."""
ASIDE = 0.3
"""A head turns to what its memory is fitted to. There other robots count this much, beside an object or an end."""


class PixelFeed:
    def __init__(self, env: Environment, team: int, settings: Training, either_side: bool) -> None:
        """The students' worlds come first. Only a policy of `either_side` has the reading `side`, here as onboard."""
        self._env, self._team, self._either_side = env, team, either_side
        self._worlds, self._strange = settings.student_squads(env.worlds), settings.sight.strange_rooms
        self._ticks, self._steps = 0, settings.steps
        self._detector = Detector(env.rig(team), team)
        self._landmarks, self._reach = Landmarks(env.scenario, team, field=-1), env.scenario.arena.size[0] / 2
        self._robot = env.scenario.kit(team)[0]
        self._camera = env.rig(team).camera
        self._curious = bool(self._camera.neck and settings.sight.curiosity and not settings.sight.fixed_head)
        aside = ASIDE if self._camera.neck and env.scenario.arena.object_names else 1
        robots = [name in ("teammates", "opponents") for name in self._landmarks.names]
        self._heed = torch.tensor([[aside if robot else 1.0] for robot in robots], device=env.device)
        sightings = self._detector()
        self._errors = torch.randn(len(sightings.seen), 4 * sightings.seen.shape[1] + 4, device=env.device)
        self._luck = torch.rand(len(sightings.seen), 3, device=env.device)
        """Of each episode: the size of its errors, what its room tells, and which way a strange room points."""

    def look(self, readings: Readings, truth: Readings, motion: EgoMotion, keep: Tensor) -> Readings:
        sightings = self._detector()
        percept = Percept.of(sightings)
        still, self._ticks = not self._ticks % STILL_STEPS, (self._ticks + 1) % self._steps
        frames = self._env.seen(self._team, worlds=slice(None if still else self._worlds))[IMAGE].flatten(0, 1)
        landmarks = self._landmarks.truth(truth)
        if self._curious:
            readings = readings | {SIGHT_LINES: self._sight_lines(landmarks[..., :2], motion._replace(up=truth["up"]))}
        if self._either_side:
            readings = readings | {SIDE.name: self._env.side_shown(self._team).flatten(0, 1)}
        return readings | {
            IMAGE: pad(frames, (0, 0, 0, 0, 0, 0, 0, len(keep) - len(frames))),
            STILL: torch.full_like(keep, still),
            PERCEPT: self._with_errors(percept, sightings, keep).packed(),
            TRUE_PERCEPT: percept.packed(),
            WHEREABOUTS: self._whereabouts(landmarks),
        }

    def _with_errors(self, percept: Percept, sightings: Sightings, keep: Tensor) -> Percept:
        self._luck = torch.where(keep > 0, self._luck, torch.rand_like(self._luck))
        self._errors = drifted(self._errors, self._env.period)
        size, room, strange = self._luck.split(1, -1)
        things, place, heading, glance = (self._errors * (0.5 + size)).split([self._errors.shape[1] - 4, 2, 1, 1], -1)
        ray, further = things.unflatten(1, (-1, 4)).split([3, 1], -1)
        plain = ramp(sightings.pixels[..., None], *SMALLEST) * (torch.rand_like(further) > MISSES)
        placed = ramp(sightings.horizon[:, None], *LOWEST) * (torch.rand_like(size) > MISSES)
        forwards = rotated(percept.forwards, direction(HEADING_ERROR * heading))
        misled = (room < MISLEADING * self._strange) * 2 * math.pi * strange + 2 * HEADING_ERROR * glance
        return percept._replace(
            seen=percept.seen * plain,
            ray=normalize(percept.ray + RAY_ERROR * ray, dim=-1),
            log_range=percept.log_range + RANGE_ERROR * further,
            centre=placed * (percept.centre + PLACE_ERROR * self._reach * place),
            forwards=placed * (room < 1 - (1 - MISLEADING) * self._strange) * rotated(forwards, direction(misled)),
            axis=placed * doubled(forwards),
        )

    def _sight_lines(self, position: Tensor, trunk: EgoMotion) -> Tensor:
        """See `Curiosity.gain`."""
        drop = self._robot.drive.height + self._camera.position[2] - self._robot.radius / 2
        things = normalize(pad(position[:, ENDS:], (0, 1), value=-drop), dim=-1) @ trunk.level()
        return torch.cat([trunk.up[:, None].expand(-1, ENDS, -1), things], 1)

    def _whereabouts(self, landmarks: Tensor) -> Tensor:
        """What its memory is fitted to: where each landmark is, how it moves, and which way it has to the far end."""
        position, velocity, there = landmarks.split([2, 2, 1], -1)
        there = there * self._heed
        way, near = bearing(position), torch.exp(length(position) / (-4 * self._robot.radius))
        places = torch.cat([way, position / self._reach, 2 * near], -1) * there
        onward = bearing(position[:, :1] - position[:, ENDS:])
        lined_up = (onward[..., None, :] @ axes(way[:, ENDS:]))[..., 0, :]
        motion = (velocity[:, ENDS:] / self._robot.drive.max_speed).tanh()
        things = torch.cat([onward, lined_up[..., :1], (2 * lined_up[..., 1:]).tanh(), motion], -1) * there[:, ENDS:]
        return torch.cat([places.flatten(1), things.flatten(1)], 1)


def by_landmark(columns: Tensor) -> Tensor:
    """From one value for each column of the whereabouts to their sum for each landmark."""
    count = (columns.shape[-1] + ENDS * THING_COLUMNS) // (PLACE_COLUMNS + THING_COLUMNS)
    places, things = columns.tensor_split([count * PLACE_COLUMNS], -1)
    things = things.unflatten(-1, (count - ENDS, THING_COLUMNS)).sum(-1)
    return places.unflatten(-1, (count, PLACE_COLUMNS)).sum(-1) + pad(things, (ENDS, 0))
