"""What a robot with a camera keeps track of, and the way between that and the readings of motion capture."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import OBJECTS, Readings
from rondo_core.robot.drive import length
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes, bearing
from rondo_policies.perception.tracker import Belief
from rondo_sim.env.scenario import Scenario

UNCERTAINTY = "doubt"
ENDS = 2
"""The arena's are the first landmarks."""
SURE = 0.25
"""A landmark with this spread, in metres, counts as half present."""
UNSEEN = 2.5
"""Of each set the nearest members are tracked, and one outside the camera's field counts as this many times as far."""


class Landmarks:
    """The arena's two ends, which fix the robot's pose, the nearest members of each set, and each object."""

    def __init__(self, scenario: Scenario, team: int, field: float, most: int = 1) -> None:
        """`field` is the cosine of half the camera's angle of view. It tracks at `most` so many members of a set."""
        area, self._arena, self._field = scenario.area, scenario.arena, field
        self.end, self._marks = area.goal_ends or scenario.arena.size[0] / 2, area.marks
        members = {"teammates": scenario.teams[team] - 1, "opponents": scenario.teams[1 - team]}
        members["obstacles"] = scenario.arena.obstacles
        self._sets = {s.name: s.shape[1] or 0 for s in scenario.task.signals(scenario, team) if s.is_set}
        self.names = ["far_end", "near_end"]
        self.slots: dict[str, slice] = {}
        """The landmarks of each set that has any, and of each object."""
        for name in (*self._sets, *scenario.arena.object_names):
            if count := min(members.get(name, 1), most):
                self.slots[name] = slice(len(self.names), len(self.names) + count)
                self.names += [name, *(f"{name}_{number + 1}" for number in range(1, count))]
        self._tracked = {name: slots for name, slots in self.slots.items() if name in self._sets}
        self.visible = [bool(area.goal_ends)] * ENDS + [True] * (len(self.names) - ENDS)
        """Whether each is a thing that a camera can pick out. An end with no goal is not."""
        pairs = [("far_end", "near_end"), ("teammates", "opponents")]
        other = {one: two for pair in pairs if set(pair) <= set(self.names) for one, two in (pair, pair[::-1])}
        self._counterparts = [self.names.index(other.get(name, name)) for name in self.names]

    def as_side(self, values: Tensor, side: Tensor | None) -> Tensor:
        """Between a team's order of `[robot, landmark, ...]` and the tracker's, which names all as blue does."""
        if side is None:
            return values
        swapped = torch.stack([side[:, int(index < ENDS), None] for index in range(len(self.names))], 1)
        return torch.where(swapped > 0, torch.stack([values[:, each] for each in self._counterparts], 1), values)

    def truth(self, readings: Readings) -> Tensor:
        """From perfect readings, `[robot, landmark, 5]`: position, velocity, and whether it is there at all."""
        towards, to_walls = readings["walls"].split([2, 1], -1)
        ends = (towards * to_walls).sum(1, keepdim=True) / 2 + self.end * towards[:, ::2]
        rows = [torch.cat([ends, torch.zeros_like(ends), torch.ones_like(ends[..., :1])], -1)]
        for name, slots in self._tracked.items():
            count = slots.stop - slots.start
            members = pad(readings[name], (0, 0, 0, count - 1))
            offset, present = members[..., :2], members[..., -1:]
            velocity = torch.zeros_like(offset) if name == "obstacles" else members[..., 2:4]
            distance = length(offset) * torch.where(bearing(offset)[..., :1] > self._field, 1, UNSEEN)
            nearest = torch.where(present > 0, distance, torch.inf).topk(count, 1, largest=False).indices
            rows.append(torch.cat([offset, velocity, present], -1).take_along_dim(nearest, 1))
        if self._arena.objects:
            rows.append(torch.cat([readings[OBJECTS][..., :4], readings[OBJECTS][..., -1:]], -1))
        return torch.cat(rows, 1)

    def readings(self, belief: Belief) -> Readings:
        """A set has a row for each of its landmarks, with `present` between 0 and 1. It adds the `doubt` about each."""
        ends, weights = belief.position[:, :ENDS], belief.spread[:, :ENDS] ** -2
        along = (ends[:, 0] - ends[:, 1]) + constant([1e-3, 0], ends)
        outwards = constant([[1, 0], [0, 1], [-1, 0], [0, -1]], ends) @ axes(bearing(along)).mT
        from_centre = self.end * outwards[:, ::2]
        centre = ((ends - from_centre) * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
        to_walls = (outwards * centre).sum(-1, keepdim=True) + constant(self._arena.size * 2, ends)[:, None] / 2
        present = 1 / (1 + (belief.spread / SURE).square())
        doubt = torch.cat([1 - present, belief.spread / (belief.spread + SURE / 4)], -1).flatten(1)
        readings = {"walls": torch.cat([outwards, to_walls], -1), UNCERTAINTY: doubt}
        for signal, rows in self._marks.items():
            marks = constant(rows, ends)
            places = centre + marks[:, :2] @ outwards[:, :2]
            readings[signal.name] = torch.cat([places, marks[:, 2:].expand(places.shape[0], -1, -1)], -1)
        for name, columns in self._sets.items():
            readings[name] = torch.zeros_like(present[:, :1]).expand(-1, -1, columns)
        for name, slots in self._tracked.items():
            position, velocity, there = (x[:, slots] for x in (belief.position, belief.velocity, present))
            detail = torch.full_like(there, self._arena.obstacle_radius) if name == "obstacles" else velocity
            readings[name] = torch.cat([position, detail, there], -1)
        if count := len(self._arena.objects):  # Which way one is turned is not tracked.
            position, velocity, there = (each[:, -count:] for each in (belief.position, belief.velocity, present))
            readings[OBJECTS] = torch.cat([position, velocity, 0 * velocity, there], -1)
        return readings


def uncertainties(readings: Readings) -> Tensor:
    """`[robot, landmark, 2]`, from 0 to 1: whether it is lost, and on a finer scale how vague it is."""
    return readings[UNCERTAINTY].unflatten(1, (-1, 2))


def misjudged(focus: Tensor, real: Tensor, handedness: Tensor) -> Tensor:
    """For a critic: how far what a robot takes for its focus is from the real one, in the real one's axes."""
    miss = ((focus - real)[:, None] @ axes(bearing(real)))[:, 0] * handedness
    return torch.cat([miss.tanh(), (4 * length(miss)).tanh()], -1)
