"""Pursuit with no motion capture: the usual adapter, on readings that it works out from the scan and from messages.

A lidar cannot tell a teammate from an evader. So each teammate that is heard claims the robot that the scan shows
nearest to where it says it is, and an alpha-beta filter tracks one of the rest.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.lidar import SCAN
from rondo_core.readings import MESSAGES, Readings
from rondo_core.robot.drive import length
from rondo_core.rules import FAR_AWAY
from rondo_policies.adapters.adapter import AdapterWrapper, Features
from rondo_policies.adapters.focus import FOCUS_SIZE
from rondo_policies.adapters.scan_barrier import braked, closing_speeds
from rondo_policies.common.vectors import axes, own_velocity
from rondo_policies.perception.scan_shapes import Returns, obstacles_among, robots_among, walls_round

ROWS = {"teammates": 3, "opponents": 1, "obstacles": 3}
"""How many of each it believes in."""
SCAN_SECONDS, MESSAGE_SECONDS = 0.15, 0.25
"""How old a return and a message usually are."""
CLAIM, CLAIM_GROWTH = 0.25, 0.12
"""A teammate may be so many metres from where it says it is, plus that share of its distance."""
GATE, GATE_SPEED = 0.35, 1.0
"""A sighting is of the tracked evader within so many metres of that, plus so many for each second since the last."""
PLACE_GAIN, VELOCITY_GAIN = 0.6, 1.6
"""The second is in 1/s."""
COAST_SECONDS = 0.8
"""The evader is believed in for this long after it was last seen, or heard of."""
REPORT = 2, 2, 1, 2
"""The evader's place and velocity, 1 if the speaker sees it, and the speaker's own velocity."""


class State(NamedTuple):
    focus: Tensor
    evader: Tensor
    velocity: Tensor
    """The evader's."""
    trust: Tensor
    """1 at a sighting or a report of one, and 0 from `COAST_SECONDS` later."""
    seen: Tensor
    walls: Tensor
    teammates: Tensor
    obstacles: Tensor


SIZES = FOCUS_SIZE, 2, 2, 1, 1, 4 * 3, ROWS["teammates"] * 5, ROWS["obstacles"] * 4


@dataclass(frozen=True)
class ScanTracking(AdapterWrapper):
    silhouette: float
    """The radius of what a lidar sees of a robot, in metres."""
    obstacle_radius: float
    brakes: bool
    """Whether it keeps to the speeds that the collision monitor would allow."""

    reads_the_scan = True

    @property
    def state_size(self) -> int:
        return sum(SIZES)

    @property
    def report_size(self) -> int:
        return sum(REPORT) + self.inner.report_size

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        before, returns = _unpacked(state), Returns.of(readings[SCAN])
        robots, heard = robots_among(returns, self.silhouette), _Heard.of(readings[MESSAGES])
        teammates, claimed = self._teammates(returns, robots, heard)
        evader, velocity, trust, seen = self._track(before, readings["odometry"], returns, robots & ~claimed, heard)
        others = robots | claimed | ((returns.apart(evader[:, None])[:, 0] < self._extent**2) & (trust > 0))
        walls = walls_round(returns)
        obstacles = obstacles_among(returns, walls, others, self.obstacle_radius, ROWS["obstacles"])
        after = State(
            before.focus, evader, velocity, trust, seen, *(x.flatten(1) for x in (walls, teammates, obstacles))
        )
        return torch.cat([self.inner.follow(before.focus, self._believed(readings, after)), *after[1:]], 1)

    def features(self, readings: Readings, state: Tensor) -> Features:
        own = _unpacked(state)
        return self.inner.features(self._believed(readings, own), own.focus)

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        sets = {name: pad(truth[name], (0, 0, 0, rows))[:, :rows] for name, rows in ROWS.items()}
        return self.inner.privileged(truth | sets, _unpacked(state).focus, features)

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        own, scan = _unpacked(state), readings[SCAN]
        twist, _ = self.inner.command(action, self._believed(readings, own), own.focus)
        if self.brakes:
            distance = length(scan[..., :2])[..., 0]
            twist = braked(twist, scan, closing_speeds(distance, scan[..., 2], 0.0, self.body, 0.0), self.body)
        return twist, state

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        return self.inner.action(twist, readings, _unpacked(state).focus)

    def report(self, readings: Readings, state: Tensor) -> Tensor:
        own = _unpacked(state)
        words = own.evader, own.velocity, own.seen, own_velocity(readings["odometry"], self.body.holonomic)
        return torch.cat([*words, self.inner.report(readings, own.focus)], 1)

    def _believed(self, readings: Readings, own: State) -> Readings:
        """What motion capture would have told it, and any messages that the inner adapter listens to."""
        present, heard = (own.trust > 0).to(own.trust.dtype), readings[MESSAGES]
        believed = {name: values for name, values in readings.items() if name != MESSAGES} | {
            "walls": own.walls.unflatten(1, (4, -1)),
            "opponents": (torch.cat([own.evader, own.velocity, present], 1) * present)[:, None],
            **{name: getattr(own, name).unflatten(1, (ROWS[name], -1)) for name in ("teammates", "obstacles")},
        }
        if self.inner.report_size:
            believed[MESSAGES] = torch.cat([heard[..., :4], heard[..., 4 + sum(REPORT) :]], -1)
        return believed

    def _teammates(self, returns: Returns, robots: Tensor, heard: "_Heard") -> tuple[Tensor, Tensor]:
        """Their reading, and the mask of their returns."""
        said = heard.place + (MESSAGE_SECONDS - SCAN_SECONDS) * heard.own_velocity
        least, index = torch.where(robots[:, None], returns.apart(said), FAR_AWAY).min(2)
        found = (least[..., None] < (CLAIM + CLAIM_GROWTH * length(said)).square()) & heard.present
        place = torch.where(found, returns.behind(index, self.silhouette), said)
        claimed = ((returns.apart(place) < self._extent**2) & heard.present).any(1)
        place = place + SCAN_SECONDS * heard.own_velocity
        rows = torch.cat([place, heard.own_velocity, torch.ones_like(place[..., :1])], -1) * heard.present
        order = torch.where(heard.present, length(place), FAR_AWAY).topk(ROWS["teammates"], 1, largest=False).indices
        return rows.gather(1, order.expand(-1, -1, 5)), claimed

    def _track(
        self, before: State, odometry: Tensor, returns: Returns, strangers: Tensor, heard: "_Heard"
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The evader's place and velocity, the trust in those, and whether this robot sees it."""
        period, known = 1 / self.body.control_rate, before.trust > 0
        angle = odometry[:, 1:] * (period * (not self.body.holonomic))
        moved = before.evader + period * (before.velocity - own_velocity(odometry, self.body.holonomic))
        vectors = torch.stack([moved, before.velocity], 1) @ axes(torch.cat([angle.cos(), angle.sin()], 1))
        place, velocity = (vectors * known[..., None]).unbind(1)

        expected = place - SCAN_SECONDS * velocity
        least, index = torch.where(strangers, returns.apart(expected[:, None])[:, 0], FAR_AWAY).min(1, keepdim=True)
        gate = GATE + GATE_SPEED * COAST_SECONDS * (1 - before.trust)
        seen = least < torch.where(known, gate.square(), FAR_AWAY)
        error = returns.behind(index, self.silhouette)[:, 0] - expected
        own = place + torch.where(known, PLACE_GAIN, 1.0) * error, velocity + VELOCITY_GAIN * error * known

        # The nearest witness errs least.
        distance, witness = torch.where(heard.sees, length(heard.evader - heard.place), FAR_AWAY).min(1, keepdim=True)
        told = distance[:, 0] < FAR_AWAY
        at, pace = (each.gather(1, witness.expand(-1, -1, 2))[:, 0] for each in (heard.evader, heard.velocity))
        # It coasts through a gap of a step or two, as its own track is then the better.
        share = told * (1 - before.trust * before.seen.clamp(min=0.5))
        place = torch.where(seen, own[0], torch.lerp(place, at + MESSAGE_SECONDS * pace, share))
        velocity = torch.where(seen, own[1], torch.lerp(velocity, pace, share))
        fastest = 2.5 * self.body.drive.max_speed
        velocity = velocity * (fastest / length(velocity).clamp(min=fastest))
        # It never comes to exactly 0 by rounding, which could differ from one runtime to another.
        trust = torch.where(seen | told, 1.0, (before.trust - 1.01 * period / COAST_SECONDS).clamp(min=0))
        return place, velocity, trust, seen.to(trust.dtype)

    @property
    def _extent(self) -> float:
        """All returns this near a robot's place are that robot's, in metres."""
        return 2 * self.silhouette + 0.04


class _Heard(NamedTuple):
    """Each `[robot, row, ...]`, in the listener's frame, with enough absent rows for its teammates."""

    place: Tensor
    evader: Tensor
    velocity: Tensor
    sees: Tensor
    own_velocity: Tensor
    present: Tensor

    @staticmethod
    def of(messages: Tensor) -> "_Heard":
        messages = pad(messages, (0, 0, 0, ROWS["teammates"]))
        place, heading, *words = messages[..., : 4 + sum(REPORT)].split([2, 2, *REPORT], -1)
        vectors = torch.stack([words[0], words[1], words[3]], 2) @ axes(heading).mT
        evader, velocity, speakers = vectors.unbind(2)
        present = messages[..., -1:] > 0.5
        return _Heard(place, place + evader, velocity, present & (words[2] > 0.5), speakers, present)


def _unpacked(state: Tensor) -> State:
    return State(*state.split(SIZES, 1))
