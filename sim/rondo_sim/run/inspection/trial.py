"""A short drive in the real simulator: whether the time step holds, and whether the robot moves as its spec says."""

from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.readings import TWIST
from rondo_core.robot.spec import Robot
from rondo_sim.backends import Compute
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.loading import RobotChoice
from rondo_sim.robots.models.drivable import chassis_of
from rondo_sim.run.inspection import Finding
from rondo_sim.world.simulation import Simulation
from rondo_sim.world.state import Layout

HOLD_SECONDS = 2.0
FINEST = 16
"""The reference has a time step this many times as short."""
SHORTFALL = 0.15
"""The share by which a speed may differ from its command."""
SHIVER = 1.0
"""What a joint's speed may change by in a physics step at rest, in rad/s."""
DRIFT = 0.15
"""How far the end of the drive may be from the reference's, as a share of the way, or of the robot's radius."""
VERBS = {"linear_x": "move forwards", "linear_y": "move left", "angular_z": "turn left"}
NOMINAL = {"mass": [1, 1], "friction": [1, 1], "motor_strength": [1, 1], "command_delay": [0, 0], "push_speed": 0}


@dataclass(frozen=True)
class Drive:
    """Each command was held from a standstill, in a world of its own, and then a stop."""

    commands: Tensor
    twists: Tensor
    """`[command, 3]`: the speeds forwards and to the left and the turn rate, as the command ended."""
    odometry: Tensor | None
    """`[command, 2]`: what its driver reported then, if it counts its own wheels."""
    poses: Tensor
    """`[command, 7]`, then."""
    shiver: float
    diverged: bool


def trial(robot: Robot, model: mujoco.MjModel, data: mujoco.MjData, embodiment: str | None) -> Iterator[Finding]:
    """`data` has the robot at rest. `embodiment` names a lab's own, which the user has named."""

    def stepped(substeps: int) -> Drive:
        return _drive(robot, RobotChoice(name=str(robot.spec), substeps=substeps, embodiment=embodiment))

    drive, reference = stepped(robot.substeps), stepped(FINEST * robot.substeps)
    if fault := _instability(robot, drive, reference):
        finer = (factor * robot.substeps for factor in (2, 4, 8, FINEST))
        enough = next((each for each in finer if not _instability(robot, stepped(each), reference)), None)
        mend = f"set substeps to {enough}" if enough else "lower the actuators' gains, or give the joints armature"
        yield Finding("time step", f"at {1e3 * robot.timestep:.3g} ms {fault}; {mend}")
    if not _instability(robot, reference, reference):
        faults = [*chassis_of(robot).motion_faults(model, data, _stayed_up(robot, reference))]
        yield from [Finding("motion", *fault) for fault in faults] or _obedience(robot, reference)


def _stayed_up(robot: Robot, drive: Drive) -> np.ndarray:
    height, _, x, y, _ = drive.poses[:, 2:].numpy().T
    return chassis_of(robot).stays_up(1 - 2 * (x * x + y * y), height)


def _instability(robot: Robot, drive: Drive, reference: Drive) -> str | None:
    if drive.diverged:
        return "the physics diverges"
    if drive.shiver > SHIVER:
        return f"its joints shiver at rest, by {drive.shiver:.2g} rad/s from step to step"
    places, wanted = drive.poses[:, :2], reference.poses[:, :2]
    gaps = (places - wanted).norm(dim=1) * torch.from_numpy(_stayed_up(robot, reference))  # A fall may go either way.
    if (gaps > DRIFT * wanted.norm(dim=1).clamp(min=2 * robot.radius)).any():
        return f"it ends {gaps.max():.2f} m from where it does with a shorter one"
    return None


def _obedience(robot: Robot, drive: Drive) -> Iterator[Finding]:
    for index, name in enumerate(robot.drive.command.columns if robot.drive.takes_twists else ()):
        verb, column, unit = VERBS[name], TWIST.columns.index(name), robot.drive.command.unit[index]
        told, got = float(drive.commands[index, index]), float(drive.twists[index, column])
        if abs(got - told) > SHORTFALL * told:
            mend = "check the spec's drive against the model, and that nothing drags on the floor"
            yield Finding("motion", f"told to {verb} at {told:.2f} {unit}, it does so at {got:.2f}; {mend}")
        elif drive.odometry is not None and abs((said := float(drive.odometry[index, index])) - got) > SHORTFALL * told:
            yield Finding("motion", f"its odometry says that it does {verb} at {said:.2f} {unit}, and not {got:.2f}")


@torch.inference_mode()
def _drive(robot: Robot, choice: RobotChoice) -> Drive:
    simulation = Simulation(_open_floor(choice), 2, 0, Compute())
    places = torch.zeros(2, 1, dtype=torch.complex64)
    simulation.reset(torch.ones(2, dtype=torch.bool), Layout(places, 1 + places, places[:, :0], places))
    commands, stop = (torch.tensor(each, dtype=torch.float32) for each in (robot.drive.manoeuvres, robot.drive.rest))

    def hold(values: Tensor, seconds: float) -> bool:
        for _ in range(max(1, round(seconds * robot.control_rate))):
            simulation.step(values.expand(2, -1)[:, None])
            if simulation.diverged().any():
                return False
        return True

    sound, before = hold(commands, HOLD_SECONDS), simulation.read().heading[:, 0]
    sound, state = sound and hold(commands, 0), simulation.read()
    velocity, turn = state.velocity[:, 0] * state.heading[:, 0].conj(), (state.heading[:, 0] * before.conj()).angle()
    twists, poses = torch.stack([velocity.real, velocity.imag, turn * robot.control_rate], 1), simulation.poses()[:, 0]
    counts = simulation.embodiment.own_sensor == "wheel odometry"
    odometry = simulation.fleet.twists(state.wheel_speeds)[:, 0] if counts else None
    sound, speeds = sound and hold(stop, HOLD_SECONDS), []
    for _ in range(5):
        simulation.step(stop.expand(2, 1, -1), substeps=1)
        speeds.append(simulation.backend.qvel.clone())
    return Drive(
        commands, twists, odometry, poses, float(torch.stack(speeds).diff(dim=0).abs().mean(0).max()), not sound
    )


def _open_floor(choice: RobotChoice) -> WorldConfig:
    values = {"robot": choice, "teams": [1, 0], "arena": {"size": [1000, 1000], "obstacles": 0}, "opponent_speed": 1}
    return WorldConfig.model_validate(values | {"randomisation": NOMINAL | {"joint_offset": 0, "payload": 0}})
