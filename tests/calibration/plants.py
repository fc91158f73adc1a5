"""Logs of robots whose physics is written out here, and shares nothing with the fit."""

from collections.abc import Callable
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rondo_assets import ROBOTS
from rondo_core.arena import Arena
from rondo_core.controller import Decision
from rondo_core.games.soccer import SoccerRules
from rondo_core.log.format import Entrant, MatchInfo
from rondo_core.log.writer import LogWriter
from tests.deploy_ros.toy_humanoid import JOINTS, STANCE

CART = {
    "command_delay": 0.15,
    "sensor_delay": 0.07,
    "wheel_radius": 0.038,
    "wheel_separation": 0.14,
    "motor_gain": 0.8,
    "dead_band": 0.03,
    "ball_rolling": 0.025,
}
DRONE = {
    "command_delay": 0.08,
    "sensor_delay": 0.05,
    "velocity_gain": 4.3,
    "attitude_gain": 6.0,
    "max_tilt": 0.25,
    "drag": 0.35,
}
SERVO = {"command_delay": 0.05, "servo_gain": 16.0, "servo_damping": 1.4}


def _open(path: Path, rate: float, *robots: Entrant) -> LogWriter:
    arena = Arena(size=(50, 50), obstacles=0)
    return LogWriter(path, MatchInfo(source="ros", game=SoccerRules(), arena=arena, robots=robots, control_rate=rate))


def burgers_goals(twists: np.ndarray, rejecting: bool = True) -> np.ndarray:
    """The rim speeds that a Burger's servos hold after each twist. Other firmware clamps what this has rejected."""
    unit, top, held, goals = 1 / 1263.632956882, 61 * 2 * np.pi / 60 * 0.033, [0, 0], []
    for speed, turn in twists:
        speed, turn = np.clip([int(100 * speed) / 100, int(100 * turn) / 100], [-top, -top / 0.08], [top, top / 0.08])
        asked = [int((speed + side * turn) / unit) for side in (-0.08, 0.08)]
        refused = held if rejecting else np.sign(asked) * 265
        held = [new if abs(new) <= 265 else other for new, other in zip(asked, refused, strict=True)]
        goals.append(held)
    return unit * np.array(goals)


def write_cart(
    path: Path,
    seconds: int = 30,
    name: str = "blue1",
    odometry: bool = True,
    turns: bool = True,
    seed: int = 0,
    fastest: float = 0.2,
    driver: Callable[[np.ndarray], np.ndarray] = burgers_goals,
    **changes: float,
) -> Path:
    """A Burger's driver on a cart with the values of `CART`, whose wheels lag by 45 ms and never slip."""
    rng, true, ticks = np.random.default_rng(seed), CART | changes, 1000 * seconds
    twist = np.array([[0.5, -1 / 0.16], [0.5, 1 / 0.16]])
    rims = rng.uniform(-fastest, fastest, (ticks // 400 + 1, 2 if turns else 1)) * [1, 1]
    commands = (rims @ twist).astype(np.float32).astype(float)
    late = np.pad(np.repeat(driver(commands), 400, 0), ((round(1000 * true["command_delay"]), 0), (0, 0)))[:ticks]
    wanted = true["motor_gain"] * np.sign(late) * (abs(late) - true["dead_band"]).clip(0)
    lag = np.exp(-np.arange(500) / 45)
    counted = np.stack([np.convolve(wheel, lag / lag.sum())[:ticks] for wheel in wanted.T], -1)
    left, right = counted.T * true["wheel_radius"] / 0.033
    yaw = np.cumsum(right - left) / true["wheel_separation"] / 1000
    place = np.cumsum((left + right) / 2 * np.exp(1j * yaw)) / 1000
    # A shell's inertia takes two fifths of the force that slows it.
    rolled = np.arange(ticks) % 5000 / 1000
    ball = 10 + 10j + np.exp(1j) * (0.9 * rolled - 0.6 * 9.81 * true["ball_rolling"] * rolled**2 / 2)
    with _open(path, 10, Entrant(name=name, team=0, radius=0.105, model="turtlebot3")) as log:
        for tick in range(0, ticks, 100):
            time, noise = tick * 10**6, rng.normal(0, 0.002, 7)
            log.pose(name, time, place[tick].real + noise[0], place[tick].imag + noise[1], yaw[tick] + 3 * noise[2])
            log.pose("ball", time, ball[tick].real + noise[3], ball[tick].imag + noise[4], 0)
            read = (counted[max(0, tick - round(1000 * true["sensor_delay"]))] + noise[5:]) @ twist
            log.decision(name, time, Decision({"odometry": read} if odometry else {}, commands[tick // 400]))
    return path


def write_drone(
    path: Path, seconds: int = 40, seed: int = 0, readings: bool = True, poses: bool = True, **changes: float
) -> Path:
    """A point mass with the values of `DRONE`, which leans along x and y apart. It faces 2 rad, with markers askew."""
    rng, true, ticks = np.random.default_rng(seed), DRONE | changes, 1000 * seconds
    heading = np.exp(2j)
    commands = 0.5 * np.sqrt(rng.uniform(0.2, 1, ticks // 600 + 1)) * np.exp(2j * np.pi * rng.random(ticks // 600 + 1))
    late = np.pad(np.repeat(commands * heading, 600), (round(1000 * true["command_delay"]), 0))
    place, velocity, lean, rate, torque = np.zeros((5, 2))
    places, leans = np.zeros((2, ticks, 2))
    for tick in range(ticks):
        places[tick], leans[tick] = place, lean
        wanted = np.arctan(true["velocity_gain"] * ([late[tick].real, late[tick].imag] - velocity) / 9.81)
        wanted_rate = true["attitude_gain"] * (wanted.clip(-true["max_tilt"], true["max_tilt"]) - lean)
        torque += (28 * (wanted_rate - rate) - torque) / 25
        rate += torque / 1000
        lean += rate / 1000
        velocity += (9.81 * np.tan(lean) - true["drag"] * velocity) / 1000
        place += velocity / 1000
    seen, last, tracked = places @ [1, 1j] + rng.normal(0, 0.002, (ticks, 2)) @ [1, 1j], 0j, 0j
    with _open(path, 10, Entrant(name="blue1", team=0, radius=0.07, model="crazyflie", holonomic=True)) as log:
        for tick in range(500, ticks, 100):
            stamp = tick - round(1000 * true["sensor_delay"])
            to_x, to_y = leans[stamp] + [0.03, -0.02] + rng.normal(0, 0.005, 2)
            attitude = Rotation.from_rotvec([-to_y, to_x, 0]) * Rotation.from_euler("z", np.angle(heading))
            pose = seen[stamp].real, seen[stamp].imag, np.angle(heading)
            if poses:
                log.pose("blue1", stamp * 10**6, *pose, z=0.6, orientation=attitude.as_quat(scalar_first=True).tolist())
            last, tracked = seen[stamp], (seen[stamp] - last + 0.05 * tracked) / 0.15
            own, told = tracked / heading, commands[tick // 600]
            read = {"odometry": np.array([own.real, own.imag])} if readings else {}
            log.decision("blue1", tick * 10**6, Decision(read, np.array([told.real, told.imag])))
    return path


def write_humanoid(path: Path, seconds: int = 23) -> Path:
    """An OP3 that hangs by its trunk and waves its head and arms, with the servos of `SERVO` and no motion capture."""
    spec, rng = mujoco.MjSpec.from_file(str(ROBOTS / "op3.xml")), np.random.default_rng(0)
    spec.delete(spec.joint("body_link"))
    spec.option.timestep, spec.option.integrator = 1 / 120, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    model = spec.compile()
    model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 1] = SERVO["servo_gain"], -SERVO["servo_gain"]
    model.dof_damping[:], data = SERVO["servo_damping"], mujoco.MjData(model)
    order = [model.joint(name).id for name in JOINTS]
    waves = np.repeat(rng.uniform(-0.08, 0.08, (4 * seconds, 20)), 10, 0) * (np.arange(20) < 8)
    data.qpos[order], targets = STANCE, STANCE + waves
    with _open(path, 40, Entrant(name="blue1", team=0, radius=0.12, model="op3", joints=JOINTS)) as log:
        for step, target in enumerate(targets):
            read = {"joint_angles": data.qpos[order] + rng.normal(0, 0.002, 20)}
            log.decision("blue1", step * 25 * 10**6, Decision(read, target))
            data.ctrl[order] = targets[max(0, step - round(40 * SERVO["command_delay"]))]
            mujoco.mj_step(model, data, 3)
    return path
