"""What a robot reads of the bodies around it, and of its own motion, from late and noisy poses and wheel speeds."""

import numpy as np
import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.rules import BLUE, RED
from rondo_core.surroundings import Inbox, Viewpoint, surroundings
from rondo_core.tracking import Tracks
from rondo_sim.common.arrays import native, surely_none, tensor
from rondo_sim.common.neighbours import shortlist
from rondo_sim.sensors.measurements import Measurements
from rondo_sim.sensors.sensor import Sensor
from rondo_sim.world.world import World


class MotionCapture(Sensor):
    """The readings of `surroundings`. A teacher's reach any distance, and pass through obstacles."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        scenario = world.scenario
        blue, red = map(native, torch.arange(sum(scenario.teams), device=world.device).split(list(scenario.teams)))
        self._viewpoints = (Viewpoint(blue, blue, red, BLUE), Viewpoint(red, red, blue, RED))
        self._area = scenario.area
        self._perfect_senses = scenario.senses.model_copy(update={"occlusion": False, "range": np.inf})
        delays = scenario.sensor_delays(of_joints=False)
        self.measured = Measurements(scenario.sensors, delays, world.period, world.state, world.generator)

    def update(self, placed: Tensor) -> None:
        self.measured.measure(self.world.state, placed)

    def tracks(self, noisy: bool) -> Tracks:
        state = self.world.state
        if noisy:
            return self.measured.tracks
        return Tracks(native(state.position), native(state.heading), native(state.velocity), stamp=None)

    def read(self, team: int, noisy: bool, inbox: Inbox | None = None) -> Readings:
        """Red's teacher is not told of broken opponents, since they can do nothing."""
        world, tracks, robots = self.world, self.tracks(noisy), self.world.alive
        if (noisy or team == BLUE) and not surely_none(world.broken):
            robots = robots | world.simulation.embodiment.in_the_way(world.state, world.broken)
        present, senses = native(world.with_objects(robots, True)), self._perfect_senses
        if noisy:
            senses = world.scenario.senses
            present = present & (tracks.stamp >= -senses.timeout)
        arena, obstacles = world.scenario.arena, native(world.state.obstacles)
        sides = world.teams[team], world.teams[1 - team]
        few = shortlist(tracks.position, present, obstacles, arena.obstacle_radius, sides, senses)
        inbox = inbox and Inbox(native(inbox.words), native(inbox.heard))
        viewpoint = self._viewpoints[team]
        around = surroundings(tracks, present, obstacles, viewpoint, self._area, senses, few, inbox)
        return {name: tensor(values) for name, values in around.items()}


class WheelOdometry(Sensor):
    """A robot's twist from its wheels' speeds, which come with its pose and are as late."""

    def __init__(self, world: World, motion_capture: MotionCapture) -> None:
        super().__init__(world)
        self._motion_capture = motion_capture

    def update(self, placed: Tensor) -> None:
        pass

    def read(self, team: int, noisy: bool) -> Readings:
        speeds = self._motion_capture.measured.wheel_speeds if noisy else native(self.world.state.wheel_speeds)
        return {"odometry": self.world.simulation.fleet.twists(speeds)[:, self.world.teams[team]]}


class TrackedVelocity(WheelOdometry):
    """The odometry of a robot that has no wheels to count, from its own poses."""

    def read(self, team: int, noisy: bool) -> Readings:
        return {"odometry": tensor(self._motion_capture.tracks(noisy).own_velocity()[:, self.world.teams[team]])}
