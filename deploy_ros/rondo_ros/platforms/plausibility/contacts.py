"""Whether anything in the arena could be holding a robot back."""

import numpy as np

from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies

GAP = 0.05
"""Things this near may touch, in metres: neither poses nor an arena's size are exact."""
ABEAM = -0.2
"""The cosine of the widest angle from a robot's way at which a contact can still brake it."""


class Contacts:
    """A body counts where it was last seen, and as far around as `speed` takes it within the time-out."""

    def __init__(self, deployment: Deployment, bodies: Bodies, name: str, speed: float) -> None:
        self._bodies, self._index, self._speed = bodies, bodies.moving.index(name), speed
        self._timeout, self._robots = deployment.timeout, len(deployment.robots)
        self._arena, self._area = deployment.arena, deployment.area
        radii = [robot.radius for robot in deployment.match_info().robots]
        radii += [each.reach for each in self._area.movables]
        self._reach = radii[self._index] + GAP
        self._radii = np.array(radii + [self._arena.obstacle_radius] * self._arena.obstacles)

    @property
    def untracked_robots(self) -> bool:
        """Whether the roster has a robot that was never seen. Only a policy that reads no poses arms so."""
        return not np.isfinite(self._bodies.tracks.stamp[0, : self._robots]).all()

    def lists(self, now: float, place: complex, slack: float) -> bool:
        """Whether a wall, or another body whose pose is fresh, is within `slack` metres of a place in the arena."""
        bodies = self._bodies
        offsets = np.concatenate([bodies.tracks.position[0], bodies.obstacles[0]]) - place
        fresh = np.pad(bodies.ages(now), (0, self._arena.obstacles)) <= self._timeout
        moving = np.pad(abs(bodies.tracks.velocity[0]), (0, self._arena.obstacles))
        near = fresh & (abs(offsets) <= self._radii + slack + moving * self._timeout)
        near[self._index] = False
        return bool(near.any()) or any(abs(offset) <= slack for offset in self._area.fixtures(place))

    def touching(self, now: float, way: complex) -> tuple[bool, bool]:
        """Whether something may touch it at all, and whether on the side of its `way`, a direction in the arena."""
        bodies = self._bodies
        place = bodies.tracks.position[0, self._index]
        offsets = np.concatenate([bodies.tracks.position[0], bodies.obstacles[0]]) - place
        ages = np.pad(bodies.ages(now), (0, self._arena.obstacles))
        strayed = self._speed * ages.clip(0, self._timeout)
        near = np.isfinite(ages) & (abs(offsets) - self._radii - strayed <= self._reach)
        near[self._index] = False
        towards = [*offsets[near], *(offset for offset in self._area.fixtures(place) if abs(offset) <= self._reach)]
        return bool(towards), any((each * way.conjugate()).real >= ABEAM * abs(each * way) for each in towards)
