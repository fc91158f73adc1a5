"""The simulator node: it stands in for the drivers and for motion capture, and needs the whole of Rondo."""

import cmath
import math
import time
from array import array
from functools import partial
from typing import Any

import cv2
import numpy as np
from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock

from rondo_core.errors import RondoError
from rondo_core.profile import Feed
from rondo_core.rules import BALL, RED
from rondo_core.settings import validate
from rondo_ros.deployment import Deployment
from rondo_ros.fields import FieldMap
from rondo_ros.lineup import SCRIPTED
from rondo_ros.match import MatchState
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode
from rondo_sim.environment import seed_for
from rondo_sim.live import LiveWorld
from rondo_sim.robot import load_robot
from rondo_sim.scenario import Scenario

CATCH_UP_STEPS = 5


class Outlet:
    """A publisher that keeps to its topic's rate, to the nearest physics step."""

    def __init__(self, node: RondoNode, topic: str, settings: Feed, fields: FieldMap | None = None) -> None:
        self._kind = topics.message_type(settings, fields)
        self._publisher = node.create_publisher(self._kind, topic, topics.qos(settings, 10))
        self._rate, self._fields, self._sent = settings.rate, fields, -1

    def due(self, elapsed: float) -> bool:
        sent, self._sent = self._sent, math.floor(elapsed * self._rate + 1e-6)
        return self._sent != sent and self._publisher.get_subscription_count() > 0

    def send_reading(self, stamp: float, columns: np.ndarray) -> None:
        assert self._fields
        self._send(stamp, self._fields.write(columns, self._kind()))

    def send_pose(self, stamp: float, position: complex, heading: complex, origin: tuple[float, ...]) -> None:
        message, back = self._kind(), cmath.rect(1, -origin[2])
        position, yaw = (position - complex(*origin[:2])) * back, cmath.phase(heading * back)
        if hasattr(message, "point"):
            message.point.x, message.point.y = position.real, position.imag
        else:
            pose = getattr(message.pose, "pose", message.pose)
            pose.position.x, pose.position.y = position.real, position.imag
            pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self._send(stamp, message)

    def send_frame(self, stamp: float, frame: np.ndarray) -> None:
        message, (height, width, _) = self._kind(), frame.shape
        if hasattr(message, "format"):  # JPEG's blocks would ruin a picture this small.
            message.format, data = "rgb8; png compressed bgr8", cv2.imencode(".png", frame[..., ::-1])[1]
        else:
            message.encoding, message.height, message.width, message.step = "rgb8", height, width, 3 * width
            data = frame
        message.data = array("B", data.tobytes())
        self._send(stamp, message)

    def _send(self, stamp: float, message: Any) -> None:
        if hasattr(message, "header"):
            message.header.stamp = _time(stamp)
        self._publisher.publish(message)


class SimulatorNode(RondoNode):
    def __init__(self) -> None:
        super().__init__()
        deployment = self.deployment
        self._scenario = _scenario(deployment)
        self._names = [*deployment.robots, *([BALL] if deployment.pitch else [])]
        driven = {self._names.index(robot.name): robot for robot in deployment.lineup.driven}
        self._scripted = [index for index in range(len(deployment.robots)) if index not in driven]
        for index, entrant in enumerate(deployment.match_info().robots):
            if index in self._scripted:
                topics.introduce(self, entrant.model_copy(update={"player": SCRIPTED}))
        self._match, self._layouts = MatchState(), 0
        self._world = self._new_world()

        self._sources = deployment.pose_sources()
        self._poses = {name: Outlet(self, each.topic, each.settings) for name, each in self._sources.items()}
        self._readings: list[tuple[int, str, Outlet]] = []
        self._cameras: dict[int, Outlet] = {}
        for index, robot in driven.items():
            hardware = deployment.hardware(robot.name)
            for reading, fields in hardware.readings.items():
                sensor = hardware.profile.readings[reading]
                self._readings.append((index, reading, Outlet(self, sensor.resolve(robot.name), sensor, fields)))
            if hardware.camera:
                camera, _ = hardware.camera
                self._cameras[index] = Outlet(self, camera.resolve(robot.name), camera)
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
        fixed = {index: complex(*each.position) for index, each in enumerate(roster.obstacles) if each.position}
        self._layouts += 1
        seed = seed_for("ros", self.deployment.options.seed, self._layouts)
        return LiveWorld(self._scenario, seed, starts, fixed, self._scripted)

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
        else:
            self._world.commands[robot] = command

    def _on_timer(self) -> None:
        timestep, steps = self._world.timestep, 1
        if not self._clock_out:
            # Stamps follow the wall's clock, so robots would seem slow if late steps were not made up for.
            behind = round((time.monotonic() - self._epoch) / timestep)
            self._epoch, steps = self._epoch + behind * timestep, min(behind, CATCH_UP_STEPS)
        captured = [self._names.index(name) for name in self._match.captured if name in self._names]
        frames: dict[int, np.ndarray] = {}
        for _ in range(steps):
            measured = self._world.step(self._match.phase == "playing", captured)
            frames |= measured.frames
            self._elapsed += timestep
        if not steps:
            return
        now = self._elapsed if self._clock_out else self.now()
        if self._clock_out:
            self._clock_out.publish(Clock(clock=_time(now)))

        stamps = now - measured.age.astype(float)
        bodies = [*zip(self._names, stamps, measured.position, measured.heading, measured.received, strict=True)]
        obstacles = zip(self.deployment.arena.obstacle_names, self._world.obstacles, strict=True)
        bodies += [(name, now, place, 1, True) for name, place in obstacles if name in self._poses]
        for name, stamp, position, heading, received in bodies:
            if self._poses[name].due(self._elapsed) and received:
                self._poses[name].send_pose(stamp, complex(position), complex(heading), self._sources[name].origin)
        # After the poses, since these set off the robots' control steps.
        for robot, reading, outlet in self._readings:
            if outlet.due(self._elapsed) and measured.received[robot]:
                outlet.send_reading(stamps[robot], measured.readings[reading][robot])
        # Last, since a robot with a camera steps on its frames.
        for robot in frames.keys() & self._cameras.keys():
            self._cameras[robot].send_frame(now, frames[robot])


def _scenario(deployment: Deployment) -> Scenario:
    """The first policy's recipe, with the roster's teams, game and arena."""
    lineup, roster = deployment.lineup, deployment.roster
    keys = Scenario.model_fields.keys() - {"rewards", "team"}
    values = {key: value for key, value in lineup.lead.spec.provenance.recipe.items() if key in keys}
    values |= {"teams": (len(roster.blue), len(roster.red)), **deployment.venue.model_dump()}
    values |= _cameras(deployment)
    scenario = validate(Scenario, values, f"the recipe in {lineup.lead.path}")
    red_speeds = []
    for robot in lineup.driven:
        policy = lineup.policy(robot.name)
        policy.require_robot(scenario.robot.name)
        if roster.side_of(robot.name) == RED:
            red_speeds.append(policy.spec.limits.high[0] / load_robot(scenario.robot).drive.max_speed)
    # A policy on red gets the motors that it trained with, whatever the other side trained against.
    return scenario.model_copy(update={"opponent_speed": max(red_speeds, default=scenario.opponent_speed)})


def _cameras(deployment: Deployment) -> dict[str, Any]:
    """The scenario's `camera` and `team`, from the policies that play from a camera."""
    policies = (deployment.lineup.policy(robot.name) for robot in deployment.lineup.driven)
    seeing = {(each.spec.team, each.spec.camera): each for each in policies if each.spec.camera}
    if len(seeing) > 1:
        paths = " and ".join(str(policy.path) for policy in seeing.values())
        raise RondoError(f"{paths} differ in their side or their camera; the simulator draws one of each")
    if not seeing:
        return {"camera": None}
    [((team, camera), policy)] = seeing.items()
    return {"team": team, "camera": (policy.spec.provenance.recipe.get("camera") or {}) | camera.model_dump()}


def _time(seconds: float) -> Time:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)
