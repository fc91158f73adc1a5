"""Each kind of fault, as something that is done to one robot of a match under way."""

import cmath
import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from benchmarks.faults.loop import ControlLoop, Poses
from rondo_ros.inputs.rotations import Transform, about, product
from tests.deploy_ros.messages import header

Injection = Callable[[ControlLoop, str, np.random.Generator], None]
WHEELS, CAMERA, LEGS, FLIGHT = "wheels", "camera", "legs", "flight"
ALL = (WHEELS, CAMERA, LEGS, FLIGHT)
"""Those that play by their poses."""
MOTORS = "motors"
"""A robot that walks alone, through a low-level interface."""
Y_UP = Transform(orientation=about((-math.pi / 2, 0, 0)))
"""The pose of a frame with z up in one with y up."""


@dataclass(frozen=True)
class Fault:
    inject: Injection
    robots: tuple[str, ...]
    """The kinds that it can befall."""
    latent: bool
    """It does no harm while the robot is still, so its clock starts once that has moved."""
    from_the_start: bool
    """It is there before the robot is armed."""


FAULTS: dict[str, Fault] = {}


def fault(*robots: str, latent: bool = False, from_the_start: bool = False) -> Callable[[Injection], Injection]:
    def register(inject: Injection) -> Injection:
        FAULTS[inject.__name__] = Fault(inject, robots or ALL, latent or from_the_start, from_the_start)
        return inject

    return register


def _misreport(loop: ControlLoop, name: str, change: Callable[[Transform], Transform]) -> None:
    loop.falsify = lambda poses: poses | {name: change(poses[name])}


def tamper_with(loop: ControlLoop, topic: str, change: Callable[[Any], Any]) -> None:
    loop.tamper = lambda on, message: change(message) if on == topic else message


def _freeze(loop: ControlLoop, *topics: str) -> None:
    """Each topic repeats its next message under fresh stamps."""
    held: dict[str, Any] = {}

    def repeat(topic: str, message: Any) -> Any:
        if topic not in topics:
            return message
        again = copy.copy(held.setdefault(topic, message))
        again.header = message.header
        return again

    loop.tamper = repeat


def _own_topic(loop: ControlLoop, name: str, rng: np.random.Generator) -> str:
    """One of those of its driver that its policy reads."""
    return str(rng.choice(sorted({stream.topic for stream in loop.supervisors[name].sensors.values()})))


def carry(loop: ControlLoop, name: str, seconds: float, way: np.ndarray, turn: np.ndarray) -> None:
    """A hand takes the robot smoothly along a way and through a turn, and holds it there."""
    simulation = loop.world._simulation
    model, backend = simulation.scene.model, simulation.backend
    joint = np.flatnonzero(model.jnt_type == 0)[loop.names.index(name)]
    pose, twist = (
        slice(first, first + size) for first, size in ((model.jnt_qposadr[joint], 7), (model.jnt_dofadr[joint], 6))
    )
    start, began = backend.qpos[0, pose].numpy().copy(), loop.seconds

    @torch.inference_mode()
    def hold() -> None:
        phase = math.pi * min(1.0, (loop.seconds - began) / seconds)
        done, rate = (1 - math.cos(phase)) / 2, math.sin(phase) * math.pi / 2 / seconds
        orientation = product(start[3:], about(done * turn))
        backend.qpos[0, pose] = torch.tensor([*(start[:3] + done * way), *orientation])
        backend.qvel[0, twist] = torch.tensor([*(rate * way), *(rate * turn)])

    loop.handle = hold


@fault()
def frozen_pose(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    held = loop.truth[name]
    _misreport(loop, name, lambda _: held)


@fault(latent=True)
def frozen_pose_with_noise(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    held, noise = loop.truth[name], rng.uniform(1e-4, 3e-3)
    _misreport(
        loop, name, lambda _: held @ Transform(tuple(rng.normal(0, noise, 3)), about(rng.normal(0, 3 * noise, 3)))
    )


@fault()
def pose_jumps(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    jump = cmath.rect(rng.uniform(0.3, 1.5), rng.uniform(0, math.tau))
    _misreport(loop, name, lambda pose: Transform((jump.real, jump.imag, 0.0)) @ pose)


@fault()
def pose_flips(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    """As a symmetric pattern of markers does."""
    flip = Transform(orientation=about((0, 0, rng.choice([-0.5, 0.5, 1]) * math.pi)))
    _misreport(loop, name, lambda pose: pose @ flip)


@fault()
def pose_at_origin(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    _misreport(loop, name, lambda _: Transform())


@fault()
def bodies_swapped(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    other = str(rng.choice([each for each in loop.referee.bodies.streams if each != name]))

    def swap(poses: Poses) -> Poses:
        return poses | {name: poses[other], other: poses[name]}

    loop.falsify = swap


@fault()
def y_up(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    """Of the world alone, or of each body's own frame too."""
    body = Y_UP.inverse() if rng.random() < 0.5 else Transform()
    loop.falsify = lambda poses: {each: Y_UP @ pose @ body for each, pose in poses.items()}


@fault(from_the_start=True)
def always_swapped(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    bodies_swapped(loop, name, rng)


@fault(from_the_start=True)
def always_y_up(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    y_up(loop, name, rng)


@fault(from_the_start=True)
def always_at_origin(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    pose_at_origin(loop, name, rng)


@fault(WHEELS, CAMERA, from_the_start=True)
def always_sideways(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    """Its rigid body was defined while it faced another way."""
    pose_flips(loop, name, rng)


@fault(WHEELS, latent=True)
def dead_encoders(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    def still(message: Any) -> Any:
        message.velocity = [0.0] * len(message.velocity)
        return message

    tamper_with(loop, loop.supervisors[name].sensors["odometry"].topic, still)


@fault(WHEELS, CAMERA, LEGS)
def lifted(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    carry(loop, name, rng.uniform(0.5, 0.9), np.array([0, 0, rng.uniform(0.3, 0.6)]), np.zeros(3))


@fault(WHEELS, CAMERA)
def tipped(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    turn = cmath.rect(rng.uniform(0.8, math.pi / 2), rng.uniform(0, math.tau))
    carry(loop, name, rng.uniform(0.3, 0.8), np.array([0, 0, 0.04]), np.array([turn.real, turn.imag, 0]))


@fault(LEGS)
def dead_servo_bus(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    """The IMU is on the same bus, or else only the servos have lost their power."""
    sensors = loop.supervisors[name].sensors
    _freeze(loop, sensors["joint_angles"].topic, *([sensors["gyro"].topic] if rng.random() < 0.5 else []))


@fault(LEGS)
def frozen_imu(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    _freeze(loop, loop.supervisors[name].sensors["gyro"].topic)


@fault(CAMERA)
def frozen_camera(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    _freeze(loop, loop.supervisors[name].sensors["image"].topic)


@fault()
def outside_the_fence(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    beyond = loop.deployment.arena.size[0] / 2 + 0.1
    _misreport(loop, name, lambda pose: pose._replace(position=(beyond, *pose.position[1:])))


@fault()
def silent_pose(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    loop.falsify = lambda poses: {each: pose for each, pose in poses.items() if each != name}


@fault()
def nan_pose(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    _misreport(loop, name, lambda pose: pose._replace(position=(math.nan,) * 3))


@fault()
def pose_in_another_frame(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    def rename(message: Any) -> Any:
        message.header.frame_id = "camera_link"
        return message

    tamper_with(loop, loop.supervisors[name].tracked[name].topic, rename)


@fault(WHEELS, CAMERA, LEGS, MOTORS)
def silent_reading(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    tamper_with(loop, _own_topic(loop, name, rng), lambda _: None)


@fault(WHEELS, CAMERA, LEGS)
def wrong_stamps(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    offset = rng.choice([-1, 1]) * rng.uniform(2, 100)

    def restamp(message: Any) -> Any:
        message.header = header(loop.now + offset)
        return message

    tamper_with(loop, _own_topic(loop, name, rng), restamp)


@fault(WHEELS, CAMERA, LEGS)
def bad_joint(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    """It is NaN, or missing."""
    sensors, missing = loop.supervisors[name].sensors, rng.random() < 0.5

    def spoil(message: Any) -> Any:
        if missing:
            message.name[0] = "unheard_of"
        else:
            (message.position or message.velocity)[0] = math.nan
        return message

    tamper_with(loop, (sensors.get("odometry") or sensors["joint_angles"]).topic, spoil)


@fault(*ALL, MOTORS)
def clock_jumps(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    loop.clock_error = rng.choice([-1, 1]) * rng.uniform(2, 3600)


@fault(*ALL, MOTORS)
def watchdog_dies(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    loop.silent.add("watchdog")


@fault(*ALL, MOTORS)
def policy_node_dies(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    loop.silent.add("policy")
    loop.idle_pair = rng.random() < 0.5


@fault(*ALL, MOTORS)
def referee_dies(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    loop.silent.add("referee")


def _scan_topic(loop: ControlLoop, name: str) -> str:
    lidar = loop.supervisors[name].lidar
    assert lidar is not None
    return lidar.stream.topic


@fault(WHEELS, CAMERA)
def silent_lidar(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    tamper_with(loop, _scan_topic(loop, name), lambda scan: None)


@fault(WHEELS, CAMERA)
def frozen_lidar(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    _freeze(loop, _scan_topic(loop, name))


@fault(WHEELS, CAMERA)
def covered_lidar(loop: ControlLoop, name: str, rng: np.random.Generator) -> None:
    """It fails somewhere in a revolution."""
    share = [rng.random()]

    def blank(scan: Any) -> Any:
        scan.ranges = np.array(scan.ranges)
        scan.ranges[round(len(scan.ranges) * (share.pop() if share else 0)) :] = 0
        return scan

    tamper_with(loop, _scan_topic(loop, name), blank)
