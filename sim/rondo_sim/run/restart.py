"""One world whose every episode begins in the middle of a logged one."""

from dataclasses import dataclass, field

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.controller import Controller
from rondo_core.log.format import Event
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import robot_names
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.exported import GuardedPolicy
from rondo_sim.tasks.custom.task import GameTask
from rondo_sim.tasks.soccer.pitch import SLOPE
from rondo_sim.world.embodiments.legged import Legged
from rondo_sim.world.embodiments.planar import YAW
from rondo_sim.world.state import Layout


@dataclass(frozen=True)
class Start:
    """Robots are numbered as in a `Layout`. What the log does not tell is NaN, and is then as at any start."""

    seconds: float
    """Into the episode."""
    layout: tuple[np.ndarray, ...]
    """A `Layout`'s fields, for one world."""
    attitude: np.ndarray
    """`[body, 5]`: the height, and the quaternion w, x, y, z."""
    climb: np.ndarray
    """`[body]`, in m/s."""
    spin: np.ndarray
    """`[body, 3]`, in the body's own frame."""
    angles: np.ndarray
    joint_speeds: np.ndarray
    """On legs, these two are `[robot, joint]`."""
    commands: np.ndarray
    """`[robot, column]`: the last that each was sent."""
    captured: dict[int, int] = field(default_factory=dict)
    """Each evader that is out already, and its pursuer."""
    failed: tuple[int, ...] = ()
    memories: dict[int, tuple[np.ndarray, int]] = field(default_factory=dict)
    """For the policy that is to drive a robot: what it would remember, `[width]`, and of how many steps."""
    drawn: tuple[float, ...] = ()
    """The memory of a lab's game that draws random numbers."""


class Restarted(Environment):
    def __init__(self, scenario: Scenario, seed: int, compute: Compute, start: Start) -> None:
        self._start, names = start, robot_names(scenario.teams)
        self.earlier_events = [
            Event(kind="capture", robots=(names[by], names[of])) for of, by in start.captured.items()
        ]
        """What each episode begins with."""
        self.earlier_events += [Event(kind="failure", robots=(names[robot],)) for robot in start.failed]
        super().__init__(scenario.model_copy(update={"failures": 0.0}), 1, seed, compute, rewarded=False)

    def _restart(self) -> None:
        start = self._start
        self.starts = lambda _: Layout(*(torch.tensor(each).to(self.device, torch.complex64) for each in start.layout))
        if start.drawn and isinstance(self.task, GameTask):
            self.task.first_memory = torch.tensor(start.drawn, device=self.device)
        super()._restart()
        if not self.fresh[0]:
            return
        self.steps = torch.full_like(self.steps, min(round(start.seconds / self.period), self.max_steps - 1))
        robots = torch.arange(self.alive.shape[1], device=self.device)[None]
        self.broken, taken = (torch.isin(robots, robots.new_tensor([*out])) for out in (start.failed, start.captured))
        self.alive = ~(self.broken | taken)
        self._set_in_motion()
        if self.task.lifts_robots:
            self.simulation.embodiment.lift(taken)
        self.state = self.simulation.read()
        at_rest = self.simulation.embodiment.at_rest(self.state) + torch.zeros_like(self.commands)
        self.commands = _where_known(start.commands[None], at_rest)
        if isinstance(legs := self.simulation.embodiment, Legged):
            self._hold(self.commands + legs.zeros)

    def _set_in_motion(self) -> None:
        """A layout has only places, headings and level velocities."""
        start, simulation, robots = self._start, self.simulation, self.alive.shape[1]
        scene, qpos, qvel = simulation.scene, simulation.backend.qpos[0], simulation.backend.qvel[0]
        if self.robot.planar:
            _set(qvel, simulation.embodiment.velocities[:, 0].cpu().numpy() + YAW, start.spin[:, 2])
            return
        free = scene.model.jnt_type == mujoco.mjtJoint.mjJNT_FREE
        poses, twists = scene.model.jnt_qposadr[free, None], scene.model.jnt_dofadr[free, None]
        position, heading, _, velocity = (each[0] for each in start.layout)
        lowest = qpos[poses[:, 0] + 2].cpu().numpy() + self._ground(position)
        _set(qpos, poses[:, 0] + 2, lowest)
        _set(qpos, poses[robots:, 0] + 2, np.fmax(lowest, start.attitude[:, 0])[robots:])
        _set(qvel, twists[robots:, 0] + 2, start.climb[robots:])
        if self.robot.legs or self.robot.flight:
            _set(qpos, poses[:robots] + np.arange(2, 7), start.attitude[:robots])
            _set(qvel, twists[:robots] + np.arange(2, 6), np.column_stack([start.climb, start.spin])[:robots])
        if self.robot.legs:
            _set(qpos, scene.model.jnt_qposadr[scene.model.dof_jntid[scene.joint_dofs]], start.angles)
            _set(qvel, scene.joint_dofs, start.joint_speeds)
        elif not self.robot.flight:
            _set(qvel, twists[:robots, 0] + 5, start.spin[:robots, 2])
            if any(kind.omni for kind in simulation.fleet.kinds):  # Their wheels catch up within a step.
                return
            twist = torch.tensor(np.column_stack([(velocity * heading.conj()).real, start.spin[:, 2]])[None, :robots])
            wheels = simulation.fleet.each(lambda robot: robot.drive.controls(twist.to(self.device)))
            _set(qvel, scene.joint_dofs, wheels[0].cpu().numpy())

    def _ground(self, places: np.ndarray) -> np.ndarray | float:
        """Its height, which is not 0 on a pitch's border."""
        if not (pitch := self.scenario.pitch):
            return 0.0
        beyond = np.maximum(abs(places.real) - pitch.goal_line, abs(places.imag) - pitch.touchline)
        return SLOPE * (beyond - pitch.rules.ball_radius).clip(min=0)

    def _hold(self, targets: Tensor) -> None:
        """Fill the servos' delay lines, which are two counters, the samples' times and then their values."""
        scene = self.simulation.scene
        samples = int(scene.model.actuator_history[0, 0])
        values = scene.model.actuator_historyadr[scene.joint_actuators, None] + 2 + samples + np.arange(samples)
        _set(self.simulation.backend.history[0], values, targets[0, ..., None].cpu().numpy())


class RemindedPolicy(GuardedPolicy):
    """Its robots begin each episode with the memory of what came before the start."""

    def __init__(self, env: Environment, team: int, policy: PolicyFile, start: Start) -> None:
        super().__init__(env, team, policy)
        pairs = enumerate(self._controllers, env.teams[team].start)
        self._controllers = [_Reminded(each, start.memories.get(robot)) for robot, each in pairs]


class _Reminded(Controller):
    def __init__(self, blank: Controller, past: tuple[np.ndarray, int] | None) -> None:
        self._past = past
        super().__init__(blank.policy, blank.guard)

    def reset(self, command: np.ndarray | None = None) -> None:
        super().reset(command)
        if self._past:
            self._memory, self._step = self._past[0][None], self._past[1]


def _where_known(values: np.ndarray, others: Tensor) -> Tensor:
    given = others.new_tensor(values)
    return torch.where(given.isfinite(), given, others)


def _set(array: Tensor, places: np.ndarray, values: np.ndarray) -> None:
    index = torch.tensor(places, dtype=torch.long, device=array.device)
    array[index] = _where_known(values, array[index])
