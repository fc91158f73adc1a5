"""The simulator node's side of the driver of each kind of robot. It needs the whole of Rondo."""

import cmath
from array import array
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.profile import Service
from rondo_ros.config.deployment import MEAN_READINGS, PoseSource
from rondo_ros.config.fields import nested
from rondo_ros.config.kinds import AerialKind, LeggedKind, WheeledKind
from rondo_ros.inputs.rotations import Transform
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.sim_publisher import SimPublisher
from rondo_ros.nodes.sim_scans import write_scan
from rondo_ros.nodes.tracker import write_pose
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.firmware import CrazyflieFirmware
from rondo_sim.run.live import LiveWorld, Measurement


def reported_pose(measured: Measurement, body: int, source: PoseSource) -> Transform:
    """In the arena's frame."""
    if source.drifts and measured.odometry is not None:
        return Transform.planar(*measured.odometry[body].tolist())
    place, (height, *orientation) = complex(measured.position[body]), measured.attitudes[body].tolist()
    return Transform((place.real, place.imag, height), tuple(orientation))


class SimulatedDriver:
    """It publishes one robot's readings and pictures. Whichever of them sets off a control step goes out last."""

    firmware: CrazyflieFirmware | None = None
    """If that stands between its commands and the world."""

    def __init__(self, node: RondoNode, name: str, scenario: Scenario) -> None:
        self.name, self._index = name, node.deployment.moving.index(name)
        self.hardware = hardware = node.deployment.hardware(name)
        self._logger, self._pose = node.get_logger(), node.deployment.pose_sources()[name]
        self._outlets: dict[str, SimPublisher] = {}
        self._carried: dict[str, list[str]] = defaultdict(list)
        """The readings on each topic."""
        for reading, fields in reversed(hardware.readings.items()):  # A robot steps on its first reading.
            sensor = hardware.profile.readings[reading]
            if (topic := sensor.resolve(name)) not in self._outlets:
                self._outlets[topic] = SimPublisher(node, topic, sensor)
            fields.check(self._outlets[topic].blank())
            self._carried[topic].append(reading)
        if hardware.camera:
            camera, _ = hardware.camera
            self._pictures = SimPublisher(node, camera.resolve(name), camera)
            self._camera = node.deployment.simulated_camera(name)

    @property
    def topics(self) -> list[str]:
        """Those of its readings."""
        return list(self._outlets)

    def listen(self, node: RondoNode, world: Callable[[], LiveWorld]) -> None:
        """To its commands, which go to whichever `world` there is then."""

        def receive(message: Any) -> None:
            try:
                command = self.hardware.command.read(message)
                if not np.isfinite(command).all():
                    raise RondoError("is not finite")
            except RondoError as error:
                self.ignore(error)
            else:
                self.follow(command, world())

        channel = self.hardware.profile.command
        kind, profile = topics.message_type(channel, self.hardware.command), topics.qos(channel, 10)
        node.create_subscription(kind, channel.resolve(self.name), receive, profile)

    def ignore(self, reason: RondoError) -> None:
        self._logger.warning(f"a command for {self.name} {reason}", throttle_duration_sec=10)

    def follow(self, command: np.ndarray, world: LiveWorld) -> None:
        world.commands[self._index] = command

    def prepare(self, world: LiveWorld) -> None:
        """Before physics steps."""

    def publish(self, elapsed: float, now: float, measurements: list[Measurement]) -> None:
        """After the physics steps of those `measurements`. Readings share the delay and the dropouts of its pose."""
        last, due = measurements[-1], self._due(elapsed)
        if last.received[self._index]:
            self._send_readings(due, now - float(last.age[self._index]), measurements)
        self._send_frame(now, measurements)

    def _due(self, elapsed: float) -> list[str]:
        return [topic for topic, outlet in self._outlets.items() if outlet.due(elapsed)]

    def _reading(self, name: str, measurements: list[Measurement]) -> np.ndarray:
        """Steps that were made up for share one message, which has to stand for them all."""
        values = [each.readings[name][self._index] for each in measurements]
        return np.mean(values, 0) if name in MEAN_READINGS else values[-1]

    def _send_readings(self, due: list[str], stamp: float, measurements: list[Measurement]) -> None:
        for topic in due:
            message = self._outlets[topic].blank()
            for name in self._carried[topic]:
                self.hardware.readings[name].write(self._reading(name, measurements), message)
            if topic == self._pose.topic:
                write_pose(reported_pose(measurements[-1], self._index, self._pose), self._pose, "world", message)
            self._complete(topic, message, measurements[-1])
            self._outlets[topic].send(stamp, message)

    def _complete(self, topic: str, message: Any, last: Measurement) -> None:
        """Add to a message of readings what the policy does not read."""

    def _send_frame(self, stamp: float, measurements: list[Measurement]) -> None:
        frames = [each.frames[self._index] for each in measurements if self._index in each.frames]
        if not (frames and self.hardware.camera):
            return
        message, picture = self._pictures.blank(), self._camera.picture(frames[-1])
        if hasattr(message, "format"):  # JPEG's blocks would ruin a picture this small.
            message.format, data = "rgb8; png compressed bgr8", cv2.imencode(".png", picture[..., ::-1])[1]
        else:
            height, width, _ = picture.shape
            message.encoding, message.height, message.width, message.step = "rgb8", height, width, 3 * width
            data = picture
        message.data = array("B", data.tobytes())
        self._pictures.send(stamp, message)


class SimulatedWheels(SimulatedDriver):
    def __init__(self, node: RondoNode, name: str, scenario: Scenario) -> None:
        super().__init__(node, name, scenario)
        imu = self.hardware.profile.imu
        self._imu = SimPublisher(node, imu.resolve(name), imu) if imu else None
        scan = self.hardware.scan
        has_lidar = scenario.lidars[self._index]
        self._scans = SimPublisher(node, scan.resolve(name), scan) if has_lidar and scan and scan.mount else None
        if not self._scans and self.hardware.spec.scan:
            raise RondoError(f"the simulator publishes no transforms, so give the scan in {name}'s profile a `mount`")

    def publish(self, elapsed: float, now: float, measurements: list[Measurement]) -> None:
        revolutions = [each.scans[self._index] for each in measurements if self._index in each.scans]
        if self._scans and self.hardware.scan and revolutions:
            message = self._scans.blank()
            self._scans.send(now - write_scan(revolutions[-1], self.hardware.scan, message), message)
        if self._imu and self._imu.due(elapsed):
            message = self._imu.blank()
            for vector, name in ((message.angular_velocity, "gyro"), (message.linear_acceleration, "accelerometer")):
                vector.x, vector.y, vector.z = self._reading(name, measurements).tolist()
            self._imu.send(now, message)
        super().publish(elapsed, now, measurements)


class SimulatedLegs(SimulatedDriver):
    def publish(self, elapsed: float, now: float, measurements: list[Measurement]) -> None:
        """As in training, motion capture's delay and dropouts spare its own senses."""
        self._send_frame(now, measurements)
        self._send_readings(self._due(elapsed), now, measurements)


class SimulatedDrone(SimulatedDriver):
    """It takes velocities, and serves the profile's services."""

    firmware: CrazyflieFirmware

    def __init__(self, node: RondoNode, name: str, scenario: Scenario) -> None:
        super().__init__(node, name, scenario)
        flight, services = self.hardware.spec.limits.flight, self.hardware.profile.flight
        assert flight and services
        self.firmware = CrazyflieFirmware()
        self._seconds, self._arms_itself = flight.landing_seconds, services.arm is None
        self._to_arena = cmath.rect(1, node.deployment.pose_sources()[name].origin[2])
        for key, service in {**services.services, "emergency": services.emergency}.items():
            kind = topics.interface(service.type, service.service)
            # Each drone serves the broadcast for itself, since every server of a service gets each request.
            for settings in services.with_broadcast(service):
                node.create_service(kind, settings.resolve(name), partial(self._serve, key, settings))

    def follow(self, command: np.ndarray, world: LiveWorld) -> None:
        level = complex(*command[:2]) * self._to_arena
        self.firmware.armed |= self._arms_itself
        self.firmware.follow(np.array([level.real, level.imag, command[2]]))

    def publish(self, elapsed: float, now: float, measurements: list[Measurement]) -> None:
        super().publish(elapsed, now, measurements)
        if self.firmware.mishap:
            self._logger.error(f"{self.name} falls: {self.firmware.mishap}")
            self.firmware.mishap = None

    def _serve(self, key: str, settings: Service, request: Any, response: Any) -> Any:
        if key == "arm":
            wanted = settings.request.items()
            self.firmware.armed = all(nested(request, field.split(".")) == value for field, value in wanted)
        elif key == "land":
            duration = nested(request, settings.duration.split(".")) if settings.duration else None
            self.firmware.land((duration and duration.sec + duration.nanosec * 1e-9) or self._seconds)
        elif key == "emergency":
            self.firmware.emergency()
        else:
            self.firmware.release()
        return response


SIMULATED_DRIVERS: dict[type, type[SimulatedDriver]] = {
    WheeledKind: SimulatedWheels,
    LeggedKind: SimulatedLegs,
    AerialKind: SimulatedDrone,
}
