"""The simulator node: it stands in for the drivers and for motion capture, and needs the whole of Rondo."""

import time
from functools import partial
from typing import Any

import numpy as np
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from rondo_core.controller import JOINT_ANGLES, Decision
from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_ros.config.deployment import MEAN_READINGS
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.simulated_camera import SimulatedCamera
from rondo_ros.inputs.rotations import Transform
from rondo_ros.nodes import topics
from rondo_ros.nodes.drone_server import DroneServer
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.scenario import simulated_scenario
from rondo_ros.nodes.sim_publisher import SimPublisher, ros_time
from rondo_ros.nodes.tracker import Tracker
from rondo_ros.recording.recording import encode_decision
from rondo_ros.referee.state import MatchState
from rondo_sim.env.environment import seed_for
from rondo_sim.players.lineup import coded, name_of
from rondo_sim.robots.firmware import CrazyflieFirmware
from rondo_sim.run.ball_launcher import BallLauncher
from rondo_sim.run.live import LiveWorld, Measurement

CATCH_UP_STEPS = 5
EXCITED_AT = (-0.3, 0.0, 0.0)
"""Where a robot stands for the excitation routine: near the middle, and clear of the ball on the centre spot."""


class SimulatorNode(RondoNode):
    def __init__(self) -> None:
        super().__init__()
        deployment = self.deployment
        self._scenario = simulated_scenario(deployment)
        self._names = deployment.moving
        driven = {self._names.index(robot.name): robot for robot in deployment.lineup.driven}
        self._scripted = [index for index in range(len(deployment.robots)) if index not in driven]
        self._players = [coded(name) for name in deployment.lineup.coded]
        bodies = self._scenario.robots(BLUE) + self._scenario.robots(RED)
        for index, (entrant, body) in enumerate(zip(deployment.match_info().robots, bodies, strict=True)):
            if index in self._scripted:
                known = {"player": name_of(self._players[entrant.team]), "model": body.name, "radius": body.radius}
                topics.introduce(self, entrant.model_copy(update=known | {"holonomic": body.holonomic}))
        # A scripted humanoid has no node to tell the recorder how it moves its joints.
        self._decisions = {
            index: self.create_publisher(String, f"/{self._names[index]}/{topics.DECISION}", 100)
            for index in (self._scripted if deployment.joints else ())
        }
        self._reported = 0.0
        self._commanders = {index: CrazyflieFirmware() for index in driven if deployment.flight}
        self._drones = {index: DroneServer(self, self._names[index], each) for index, each in self._commanders.items()}
        self._match, self._layouts = MatchState(), 0
        self._world, self._launcher = self._new_world(), None
        if deployment.options.excite and deployment.pitch and not deployment.flight:
            self._launcher = BallLauncher(
                self._world, deployment.pitch, deployment.options.radius + 0.5, deployment.options.seed
            )

        self._tracker = Tracker(self)
        self._imus: dict[int, SimPublisher] = {}
        self._drivers: dict[tuple[int, str], SimPublisher] = {}
        self._cameras: dict[int, tuple[SimPublisher, SimulatedCamera]] = {}
        for index, robot in driven.items():
            hardware = deployment.hardware(robot.name)
            # A robot steps on its first reading, so that one goes out last.
            for reading, fields in reversed(hardware.readings.items()):
                sensor = hardware.profile.readings[reading]
                topic = sensor.resolve(robot.name)
                if (index, topic) not in self._drivers:
                    self._drivers[index, topic] = SimPublisher(self, topic, sensor)
                self._drivers[index, topic].carry(reading, fields)
            if hardware.camera:
                camera, _ = hardware.camera
                outlet = SimPublisher(self, camera.resolve(robot.name), camera)
                self._cameras[index] = outlet, deployment.simulated_camera(robot.name)
            if (imu := hardware.profile.imu) and not (deployment.joints or deployment.flight):
                self._imus[index] = SimPublisher(self, imu.resolve(robot.name), imu)
            command = hardware.profile.command
            self.create_subscription(
                topics.message_type(command, hardware.command),
                command.resolve(robot.name),
                partial(self._on_command, index, hardware.command),
                topics.qos(command, 10),
            )
        topics.follow_match(self, self._on_match)
        self._clock_out = self.create_publisher(Clock, "/clock", 1) if deployment.options.use_sim_time else None
        # Simulated time starts at one second, so that late measurements have stamps above zero.
        self._elapsed, self._epoch = 1.0, time.monotonic()
        self.every(self._world.timestep / deployment.options.speed, self._on_timer)

    def _new_world(self) -> LiveWorld:
        roster = self.deployment.roster
        starts = {index: robot.start for index, robot in enumerate(roster.robots) if robot.start}
        starts = starts or ({0: EXCITED_AT} if self.deployment.options.excite else {})
        fixed = {index: complex(*each.position) for index, each in enumerate(roster.obstacles) if each.position}
        self._layouts += 1
        seed = seed_for("ros", self.deployment.options.seed, self._layouts)
        return LiveWorld(self._scenario, seed, starts, fixed, self._scripted, self._commanders, self._players)

    def _on_match(self, match: MatchState) -> None:
        if match.phase == "countdown" and self._match.phase != "countdown":
            self._world = self._new_world()
        elif self.deployment.pitch and match.restarts and match.restarts != self._match.restarts:
            self._world.put_ball(match.restarts[-1])
        self._match = match

    def _on_command(self, robot: int, fields: FieldMap, message: Any) -> None:
        try:
            command = fields.read(message)
            if not np.isfinite(command).all():
                raise RondoError("is not finite")
        except RondoError as error:
            self.get_logger().warning(f"a command for {self._names[robot]} {error}", throttle_duration_sec=10)
            return
        if robot in self._drones:
            self._drones[robot].follow(command)
        else:
            self._world.commands[robot] = command

    def _on_timer(self) -> None:
        timestep, steps = self._world.timestep, 1
        if not self._clock_out:
            # Stamps follow the wall's clock, so robots would seem slow if late steps were not made up for.
            behind = round((time.monotonic() - self._epoch) / timestep)
            self._epoch, steps = self._epoch + behind * timestep, min(behind, CATCH_UP_STEPS)
        captured = [self._names.index(name) for name in self._match.captured if name in self._names]
        if self._launcher:
            self._launcher.tick(self._elapsed)
        playing = self._match.phase == "playing" or self.deployment.options.excite
        measurements = [self._world.step(playing, captured, self._match.memory) for _ in range(steps)]
        if not measurements:
            return
        self._elapsed += steps * timestep
        now = self._elapsed if self._clock_out else self.now()
        if self._clock_out:
            self._clock_out.publish(Clock(clock=ros_time(now)))

        self._send_poses(now, measurements[-1])
        # What sets off a robot's control step goes last: its frames on wheels, and else its readings.
        senders = self._send_readings, self._send_frames
        for send in reversed(senders) if self.deployment.joints else senders:
            send(now, measurements)
        self._report_scripted(now, measurements[-1])
        for drone in self._drones.values():
            drone.report()

    def _send_frames(self, now: float, measurements: list[Measurement]) -> None:
        frames = {robot: frame for each in measurements for robot, frame in each.frames.items()}
        for robot in frames.keys() & self._cameras.keys():
            outlet, camera = self._cameras[robot]
            outlet.send_frame(now, camera.picture(frames[robot]))

    def _send_poses(self, now: float, measured: Measurement) -> None:
        seen = {
            name: (now - age, Transform((x, y, z), (qw, qx, qy, qz)))
            for name, age, (x, y, z, qw, qx, qy, qz), received in zip(
                self._names, measured.age.tolist(), measured.poses.tolist(), measured.received, strict=True
            )
            if received
        }
        for name, place in zip(self.deployment.arena.obstacle_names, self._world.obstacles.tolist(), strict=True):
            seen[name] = now, Transform((place.real, place.imag, 0.0))
        self._tracker.send(self._elapsed, now, seen)

    def _send_readings(self, now: float, measurements: list[Measurement]) -> None:
        measured = measurements[-1]
        # Steps that were made up for share one message, which has to stand for them all.
        means = {
            name: np.mean([each.readings[name] for each in measurements], 0)
            for name in measured.readings.keys() & MEAN_READINGS
        }
        for robot, outlet in self._imus.items():
            if outlet.due(self._elapsed):
                outlet.send_imu(now, means["gyro"][robot], means["accelerometer"][robot])
        for (robot, _), outlet in self._drivers.items():
            if not outlet.due(self._elapsed):
                continue
            if self.deployment.joints:  # As in training, motion capture's delay and dropouts spare its own senses.
                outlet.send_readings(now, measured.readings | means, robot)
            elif measured.received[robot]:
                outlet.send_readings(now - float(measured.age[robot]), measured.readings, robot)

    def _report_scripted(self, now: float, measured: Measurement) -> None:
        due = self._elapsed - self._reported > self.deployment.period - self._world.timestep / 2
        if due and self._match.phase == "playing":
            self._reported = self._elapsed
            for robot, publisher in self._decisions.items():
                decision = Decision({JOINT_ANGLES: measured.readings[JOINT_ANGLES][robot]}, self._world.commands[robot])
                publisher.publish(String(data=encode_decision(self._match.number, now, decision)))
