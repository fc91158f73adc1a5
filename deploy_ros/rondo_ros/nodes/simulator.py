"""The simulator node: it stands in for the drivers and for motion capture, and needs the whole of Rondo."""

import time

from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from rondo_core.controller import JOINT_ANGLES, Decision
from rondo_core.rules import BLUE, RED
from rondo_ros.inputs.rotations import Transform
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.scenario import other_camera, simulated_scenario
from rondo_ros.nodes.sim_drivers import SIMULATED_DRIVERS, SimulatedDriver, reported_pose
from rondo_ros.nodes.sim_low_level import SimulatedLowLevel
from rondo_ros.nodes.sim_publisher import ros_time
from rondo_ros.nodes.tracker import Tracker
from rondo_ros.recording.recording import encode_decision
from rondo_ros.referee.state import MatchState
from rondo_sim.env.environment import seed_for
from rondo_sim.players.lineup import coded, name_of
from rondo_sim.run.ball_launcher import BallLauncher
from rondo_sim.run.live import LiveWorld, Measurement

CATCH_UP_STEPS = 5
EXCITED_AT = (-0.3, 0.0, 0.0)
"""Where a robot stands for the excitation routine: near the middle, and clear of the ball on the centre spot."""


class SimulatorNode(RondoNode):
    def __init__(self) -> None:
        super().__init__()
        deployment, options = self.deployment, self.deployment.options
        self._scenario = simulated_scenario(deployment)
        self._names, self._sources = deployment.moving, deployment.pose_sources()
        self._drivers = {self._names.index(each.name): self._new_driver(each.name) for each in deployment.lineup.driven}
        self._scripted = [index for index in range(len(deployment.robots)) if index not in self._drivers]
        self._players = [coded(name) for name in deployment.lineup.coded]
        self._decisions = {}
        bodies = self._scenario.robots(BLUE) + self._scenario.robots(RED)
        for index, (entrant, body) in enumerate(zip(deployment.match_info().robots, bodies, strict=True)):
            if index in self._scripted:
                known = {"player": name_of(self._players[entrant.team]), "model": body.name, "radius": body.radius}
                topics.introduce(self, entrant.model_copy(update=known | {"holonomic": body.holonomic}))
                if entrant.joints:  # A scripted humanoid has no node to tell the recorder how it moves them.
                    self._decisions[index] = self.create_publisher(String, f"/{entrant.name}/{topics.DECISION}", 100)
        self._reported = 0.0
        self._firmware = {index: driver.firmware for index, driver in self._drivers.items() if driver.firmware}
        self._match, self._layouts = MatchState(), 0
        self._scenery = self.create_publisher(String, topics.SCENERY, topics.LATCHED) if self._scenario.camera else None
        self._world, self._launcher = self._new_world(), None
        if options.excite and not self._firmware:
            self._launcher = BallLauncher(self._world, deployment.area, options.radius + 0.5, options.seed)

        self._tracker = Tracker(self, [topic for driver in self._drivers.values() for topic in driver.topics])
        for driver in self._drivers.values():
            driver.listen(self, lambda: self._world)
        topics.follow_json(self, MatchState, topics.MATCH_STATE, self._on_match)
        self._clock_out = self.create_publisher(Clock, "/clock", 1) if options.use_sim_time else None
        # Simulated time starts at one second, so that late measurements have stamps above zero.
        self._elapsed, self._epoch = 1.0, time.monotonic()
        self.every(self._world.timestep / options.speed, self._on_timer)

    def _new_driver(self, name: str) -> SimulatedDriver:
        low_level = self.deployment.hardware(name).motors
        kind = SimulatedLowLevel if low_level else SIMULATED_DRIVERS[type(self.deployment.kind)]
        return kind(self, name, self._scenario)

    def _new_world(self) -> LiveWorld:
        roster = self.deployment.roster
        starts = {index: robot.start for index, robot in enumerate(roster.robots) if robot.start}
        starts = starts or ({0: EXCITED_AT} if self.deployment.options.excite else {})
        fixed = {index: complex(*each.position) for index, each in enumerate(roster.obstacles) if each.position}
        self._layouts += 1
        seed = seed_for("ros", self.deployment.options.seed, self._layouts)
        camera = other_camera(self.deployment, self._scenario)
        world = LiveWorld(self._scenario, seed, starts, fixed, self._scripted, self._firmware, self._players, camera)
        if self._scenery:
            self._scenery.publish(String(data=world.scenery().model_dump_json()))
        return world

    def _on_match(self, match: MatchState) -> None:
        if match.phase == "countdown" and self._match.phase != "countdown":
            self._world = self._new_world()
        elif self.deployment.area.equipment and match.restarts and match.restarts != self._match.restarts:
            self._world.put_equipment(match.restarts[-1])
        self._match = match

    def _on_timer(self) -> None:
        timestep, steps = self._world.timestep, 1
        if not self._clock_out:
            # Stamps follow the wall's clock, so robots would seem slow if late steps were not made up for.
            behind = round((time.monotonic() - self._epoch) / timestep)
            self._epoch, steps = self._epoch + behind * timestep, min(behind, CATCH_UP_STEPS)
        captured = [self._names.index(name) for name in self._match.captured if name in self._names]
        if self._launcher:
            self._launcher.tick(self._elapsed)
        playing = self._match.in_play or self.deployment.options.excite
        for driver in self._drivers.values():
            driver.prepare(self._world)
        measurements = [self._world.step(playing, captured, self._match.memory) for _ in range(steps)]
        if not measurements:
            return
        self._elapsed += steps * timestep
        now = self._elapsed if self._clock_out else self.now()
        if self._clock_out:
            self._clock_out.publish(Clock(clock=ros_time(now)))

        self._send_poses(now, measurements[-1])
        for driver in self._drivers.values():
            driver.publish(self._elapsed, now, measurements)
        self._report_scripted(now, measurements[-1])

    def _send_poses(self, now: float, measured: Measurement) -> None:
        seen = {
            name: (now - float(measured.age[body]), reported_pose(measured, body, self._sources[name]))
            for body, name in enumerate(self._names)
            if measured.received[body]
        }
        for name, place in zip(self.deployment.arena.obstacle_names, self._world.obstacles.tolist(), strict=True):
            seen[name] = now, Transform((place.real, place.imag, 0.0))
        self._tracker.send(self._elapsed, now, seen)

    def _report_scripted(self, now: float, measured: Measurement) -> None:
        due = self._elapsed - self._reported > self.deployment.period - self._world.timestep / 2
        if due and self._match.phase == "playing":
            self._reported = self._elapsed
            for robot, publisher in self._decisions.items():
                decision = Decision({JOINT_ANGLES: measured.readings[JOINT_ANGLES][robot]}, self._world.commands[robot])
                publisher.publish(String(data=encode_decision(self._match.number, now, decision)))
