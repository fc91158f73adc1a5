"""A deployment's control loop with no ROS: the simulator node's world, the supervisors and the referee."""

import json
import tempfile
from array import array
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace as Message
from typing import Any

import numpy as np

from rondo_core.controller import Decision
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.mocap import ARRAYS
from rondo_ros.config.options import Options
from rondo_ros.control.authority import Authority
from rondo_ros.control.supervisor import Supervisor
from rondo_ros.control.watch import Answer, Pulse, Watch
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.stream import Stream
from rondo_ros.nodes.scenario import simulated_scenario
from rondo_ros.nodes.sim_scans import write_scan
from rondo_ros.platforms.registry import platform_of
from rondo_ros.referee.referee import Referee
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.firmware import CrazyflieFirmware
from rondo_sim.run.live import LiveWorld, Measurement
from tests.deploy_ros import messages

EPOCH = 1.8e9
Poses = dict[str, Transform]


def with_roster(policy: str, **changes: Any) -> Deployment:
    """With a referee, and these changes to the roster that the policy has by default."""
    roster = Deployment(Options(policy=policy)).roster.model_dump(mode="json", exclude_unset=True)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "roster.yaml")).write_text(json.dumps(roster | {"referee": True} | changes))
        return Deployment(Options(policy=policy, roster=str(file)))


class Radio:
    """Carries a drone's velocities and calls to its firmware."""

    listening = True

    def __init__(self, commander: CrazyflieFirmware, landing_seconds: float) -> None:
        self._commander, self._landing_seconds = commander, landing_seconds

    def send(self, command: np.ndarray) -> None:
        self._commander.follow(command)

    def call(self, service: str) -> None:
        if service == "arm":
            self._commander.armed = True
        elif service == "land":
            self._commander.land(self._landing_seconds)
        else:
            self._commander.release()

    def answered(self) -> bool:
        return True


class ControlLoop:
    """A match. Its attributes are where a fault gets in."""

    def __init__(self, deployment: Deployment, seed: int, scenario: Scenario | None = None) -> None:
        """A `scenario` is simulated in place of the deployment's own."""
        self.deployment, self.referee = deployment, Referee(deployment)
        self.names = deployment.moving
        self.supervisors: dict[str, Supervisor] = {}
        commanders = {}
        for robot in deployment.lineup.driven:
            if flight := deployment.lineup.lead.spec.limits.flight:
                commanders[self.names.index(robot.name)] = commander = CrazyflieFirmware()
                driver = Radio(commander, flight.landing_seconds)
            else:
                driver = self._new_driver(robot.name)
            self.supervisors[robot.name] = Supervisor(platform_of(deployment, robot.name, driver))
        scripted = [index for index, name in enumerate(deployment.robots) if name not in self.supervisors]
        self.world = LiveWorld(scenario or simulated_scenario(deployment), seed, {}, {}, scripted, commanders)
        self.decisions: dict[str, Decision] = {}
        """Of the latest control step."""
        self.seconds = 0.0
        self.truth: Poses = {}
        self.reported: Poses = {}
        self.falsify: Callable[[Poses], Poses] = lambda poses: poses
        """From what motion capture measures to what it publishes."""
        self.tamper: Callable[[str, Any], Any] = lambda topic, message: message
        """From a topic's message to the one that arrives, or None."""
        self.handle: Callable[[], None] = lambda: None
        """What a person does, before each physics step."""
        self.silent: set[str] = set()
        """`policy`, `watchdog` and `referee`, if those nodes have died."""
        self.idle_pair = False
        """A second policy node and watchdog, which nobody has armed, share each robot's namespace."""
        self._authorities = {name: Authority(supervisor) for name, supervisor in self.supervisors.items()}
        self.watches = {name: Watch(deployment.timeout) for name in self.supervisors}
        self.clock_error = 0.0
        self.judged = True
        """Whether the match can still end."""
        self._sources, self._ticks = deployment.pose_sources(), 0
        self._substeps = round(deployment.period / self.world.timestep)
        self._queues: dict[Stream, deque[Any]] = {}
        self._listeners: dict[str, list[Stream]] = defaultdict(list)
        heard = [stream for supervisor in self.supervisors.values() for stream in supervisor.streams]
        for stream in (*heard, *self.referee.bodies.streams.values()):
            self._queues[stream] = deque(maxlen=stream.depth)
            self._listeners[stream.topic].append(stream)
        self._sent: dict[str, int] = {}

    @property
    def now(self) -> float:
        return EPOCH + self.seconds

    def start(self) -> dict[str, str]:
        """Arm the robots and start the countdown. Returns the objections of those that did not arm."""
        self.run(0.6)
        objections = {}
        for name, supervisor in self.supervisors.items():
            if objection := supervisor.objection(self.now, self.seconds):
                objections[name] = objection
            else:
                supervisor.arm(self.now, self.seconds)
        self.referee.start(self.now)
        return objections

    def run(self, seconds: float) -> None:
        for _ in range(round(seconds / self.deployment.period)):
            self.step()

    def step(self) -> None:
        """One control period."""
        match = self.referee.state
        captured = [self.names.index(name) for name in match.captured]
        for _ in range(self._substeps):
            self.handle()
            self._ticks += 1
            self.seconds = self._ticks * self.world.timestep
            self._publish(self._advance(match.phase == "playing", captured))
            if "policy" not in self.silent:
                for supervisor in self.supervisors.values():
                    supervisor.platform.tick(self.seconds)
        self._deliver(self.referee.bodies.streams.values(), self.now)
        if self.judged or match.phase != "playing":
            self.referee.judge(self.now)
        if self.referee.state.restarts != match.restarts:
            self.world.put_equipment(self.referee.state.restarts[-1])
        for name, supervisor in self.supervisors.items():
            self._exchange_pulses(name)
            if "policy" not in self.silent:
                self._control(name, supervisor)

    def _new_driver(self, name: str) -> Any:
        return Message(send=partial(self._drive, self.names.index(name)))

    def _advance(self, playing: bool, captured: list[int]) -> Measurement:
        return self.world.step(playing, captured)

    def _exchange_pulses(self, name: str) -> None:
        authority, watch = self._authorities[name], self.watches[name]
        pulses = [] if "policy" in self.silent else [authority.pulse(self.seconds)]
        if self.idle_pair:
            pulses.append(Pulse(node="idle"))
        if "watchdog" not in self.silent:
            for pulse in pulses:
                watch.hear(pulse, self.seconds)
            authority.hear_answer(Answer(watchdog=watch.name, nodes=[each.node for each in pulses]), self.seconds)

    def _control(self, name: str, supervisor: Supervisor) -> None:
        now = self.now + self.clock_error
        supervisor.watch_clock(now, self.seconds)
        self._deliver(supervisor.streams, now)
        if "referee" not in self.silent:
            supervisor.follow(self.referee.state, self.seconds)
        self.decisions[name] = decision = supervisor.step(now, self.seconds)
        if self._authorities[name].may_send(self.seconds, connected=True):
            supervisor.platform.send(decision.command)

    def _drive(self, robot: int, command: np.ndarray) -> None:
        if command.size:
            self.world.commands[robot] = command

    def _deliver(self, streams: Any, now: float) -> None:
        for stream in streams:
            while queue := self._queues[stream]:
                stream.receive(queue.popleft(), now)

    def _due(self, topic: str) -> bool:
        if not self._listeners[topic]:
            return False
        count = int(self.seconds * self._listeners[topic][0].settings.rate + 1e-6)
        sent, self._sent[topic] = self._sent.get(topic), count
        return sent != count

    def _send(self, topic: str, message: Any) -> None:
        if (message := self.tamper(topic, message)) is not None:
            for stream in self._listeners[topic]:
                self._queues[stream].append(message)

    def _publish(self, measured: Measurement) -> None:
        self._publish_poses(measured)
        for name, supervisor in self.supervisors.items():
            robot, hardware = self.names.index(name), supervisor.hardware
            readings = {key: values[robot] for key, values in measured.readings.items()}
            if supervisor.camera and robot in measured.frames:
                self._send(supervisor.camera.topic, messages.image(self.now, measured.frames[robot]))
            if supervisor.lidar and robot in measured.scans:
                stream, scan = supervisor.lidar.stream, Message(header=Message())
                age = write_scan(measured.scans[robot], stream.settings, scan)
                scan.header = messages.header(self.now - age, scan.header.frame_id)
                self._send(stream.topic, scan)
            imu = hardware.profile.readings.get("gyro") or hardware.profile.imu
            if imu and self._due(topic := imu.resolve(name)):
                self._send(topic, messages.imu(self.now, readings["gyro"].tolist(), readings["accelerometer"].tolist()))
            for key in hardware.readings.keys() & {"odometry", "joint_angles"}:
                topic, on_time = supervisor.sensors[key].topic, key == "joint_angles"
                if self._due(topic) and (on_time or measured.received[robot]):
                    header = messages.header(self.now - (0 if on_time else float(measured.age[robot])))
                    blank = Message(header=header, name=[], position=array("d"), velocity=array("d"))
                    self._send(topic, hardware.readings[key].write(readings[key], blank))

    def _publish_poses(self, measured: Measurement) -> None:
        due = [topic for topic in dict.fromkeys(source.topic for source in self._sources.values()) if self._due(topic)]
        if not due:
            return
        rows = zip(self.names, measured.poses.tolist(), strict=True)
        self.truth = {name: Transform(tuple(row[:3]), tuple(row[3:])) for name, row in rows}
        listed = self.deployment.arena.obstacle_names
        for name, place in zip(listed, self.world.obstacles[: len(listed)].tolist(), strict=True):
            self.truth[name] = Transform((place.real, place.imag, 0.0))
        self.reported = self.falsify(dict(self.truth))
        hidden = {name for name, received in zip(self.names, measured.received, strict=True) if not received}
        ages = dict(zip(self.names, measured.age.tolist(), strict=True))
        for topic in due:
            sources = {name: source for name, source in self._sources.items() if source.topic == topic}
            seen = {name: pose for name, pose in self.reported.items() if name in sources and name not in hidden}
            if next(iter(sources.values())).settings.type in ARRAYS:
                self._send(topic, messages.named_poses(self.now, {sources[name].body: seen[name] for name in seen}))
            else:
                for name, pose in seen.items():
                    self._send(topic, messages.spatial_pose(self.now - ages.get(name, 0), *pose))
