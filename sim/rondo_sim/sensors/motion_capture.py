"""What a robot reads of the bodies around it, and of its own motion, from late and noisy poses and wheel speeds."""

import math
from dataclasses import replace

from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import LINEUP, Readings
from rondo_core.rules import BLUE, RED
from rondo_core.surroundings import Inbox
from rondo_core.tracking import Tracks
from rondo_sim.common.arrays import native, surely_none
from rondo_sim.sensors.measurements import Measurements
from rondo_sim.sensors.odometry import Poses
from rondo_sim.sensors.sensor import Sensor
from rondo_sim.sensors.short_sight import ShortSight
from rondo_sim.sensors.surroundings import Surroundings
from rondo_sim.world.world import World, pairs


class MotionCapture(Sensor):
    """The readings of the bodies around a robot. A teacher's reach any distance, and pass through obstacles."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        scenario = world.scenario
        perfect = scenario.senses.model_copy(update={"occlusion": False, "range": math.inf})
        area, arenas = scenario.area, world.simulation.arenas
        self.sight = ShortSight(area, world.simulation.walls) if area.sight else None
        self._surroundings = {
            (team, noisy): Surroundings(world.teams, team, area, senses, arenas, sight)
            for team in (BLUE, RED)
            for noisy, senses, sight in ((True, scenario.senses, self.sight), (False, perfect, None))
        }
        delays = scenario.sensor_delays(of_joints=False)
        self.measured = Measurements(scenario.sensors, delays, world.period, world.state, world.generator)

    def update(self, placed: Tensor) -> None:
        self.measured.measure(self.world.state, placed)

    def tracks(self, noisy: bool) -> Tracks:
        state = self.world.state
        if noisy:
            return self.measured.tracks
        return Tracks(state.position, state.heading, state.velocity, stamp=None)

    def read(self, team: int, noisy: bool) -> Readings:
        present = self._present(team, noisy)
        return self._surroundings[team, noisy].read(self.tracks(noisy), present, self.world.state.obstacles)

    def overheard(self, team: int, listeners: Poses, inbox: Inbox) -> Readings:
        inbox = replace(inbox, heard=inbox.heard & self._present(team, noisy=True))
        return self._surroundings[team, True].overheard(listeners.position, listeners.heading, inbox)

    def lineup(self, team: int, noisy: bool) -> Readings:
        tracks, members = self.tracks(noisy), self.world.teams[team]
        places, present = tracks.position[:, members], self._present(team, noisy)[:, None, members, None]
        offsets = pairs((places[:, None] - places[..., None]) * tracks.heading[:, members, None].conj())
        return {LINEUP: pad(offsets, (0, 1), value=1.0) * present}

    def _present(self, team: int, noisy: bool) -> Tensor:
        """Red's teacher is not told of broken opponents, since they can do nothing."""
        world, tracks, robots = self.world, self.tracks(noisy), self.world.alive
        if (noisy or team == BLUE) and not surely_none(world.broken):
            robots = robots | world.simulation.embodiment.in_the_way(world.state, world.broken)
        present = world.with_objects(robots, True)
        return present & (tracks.stamp >= -world.scenario.senses.timeout) if noisy else present


class WheelOdometry(Sensor):
    """A robot's twist from its wheels' speeds, which come with its pose and are as late."""

    def __init__(self, world: World, motion_capture: MotionCapture) -> None:
        super().__init__(world)
        self._motion_capture = motion_capture

    def update(self, placed: Tensor) -> None:
        pass

    def read(self, team: int, noisy: bool) -> Readings:
        speeds = native(self._motion_capture.measured.wheel_speeds if noisy else self.world.state.wheel_speeds)
        return {"odometry": self.world.simulation.fleet.twists(speeds)[:, self.world.teams[team]]}


class TrackedVelocity(WheelOdometry):
    """The odometry of a robot that has no wheels to count, from its own poses."""

    def read(self, team: int, noisy: bool) -> Readings:
        return {"odometry": self._motion_capture.tracks(noisy).own_velocity()[:, self.world.teams[team]]}
