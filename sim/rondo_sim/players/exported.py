"""A team played by a policy file in ONNX Runtime, as the robots would run it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from rondo_core.controller import Controller, Decision
from rondo_core.guard import Guard, GuardSettings
from rondo_core.policy_file import Limits, PolicyFile
from rondo_core.readings import Readings
from rondo_core.robot.spec import Robot
from rondo_core.wheels import ROUNDING
from rondo_sim.common.cores import cores
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.sensors.radio import Radio

ROBOTS_IN_A_CALL = 250
"""So many fit a core's cache."""
MISSED_STEPS = 5
"""A guard waits for at least so many. At tracking's 2 Hz, one lost reading would outlast its usual timeout."""


class BatchedPolicy:
    """Every robot of every world, in a few calls that are shared among the cores."""

    def __init__(self, env: Environment, team: int, policy: PolicyFile) -> None:
        self._env, self._team, self._policy = env, team, policy
        self._size = env.scenario.teams[team]
        self._memory = policy.blank_memory(env.worlds * self._size)
        self._radio = Radio(env, team, policy.spec.message_size)
        firsts = range(0, len(self._memory), ROBOTS_IN_A_CALL)
        self._calls = [slice(first, first + ROBOTS_IN_A_CALL) for first in firsts]
        self._map = ThreadPoolExecutor(cores()).map if min(len(firsts), cores()) > 1 else map

    def act(self) -> Tensor:
        spec = self._policy.spec
        commands = self.act_on(self._env.senses(self._team, spec.camera, self._radio.listen()))
        self._radio.send(commands.new_tensor(spec.message(self._memory)))
        return self._env.fleets[self._team].slowed(commands)

    def act_on(self, sensed: Readings) -> Tensor:
        env = self._env
        readings = {name: values.cpu().numpy() for name, values in by_robot(sensed).items()}
        self._memory[env.newcomers[:, env.teams[self._team]].flatten().cpu().numpy()] = 0

        def run(robots: slice) -> tuple[np.ndarray, np.ndarray]:
            return self._policy.run({name: values[robots] for name, values in readings.items()}, self._memory[robots])

        commands, self._memory = map(np.concatenate, zip(*self._map(run, self._calls), strict=True))
        return torch.from_numpy(commands).to(env.device).unflatten(0, (env.worlds, self._size))


class GuardedPolicy:
    """The robots of a single world, each with its own controller and guard."""

    def __init__(self, env: Environment, team: int, policy: PolicyFile) -> None:
        self._env, self._team, self._camera = env, team, policy.spec.camera
        robots = enumerate(env.fleets[team].robots)
        limits = [_in_simulation(policy.spec.for_shirt(shirt).limits, robot) for shirt, robot in robots]
        guard = GuardSettings(timeout=max(GuardSettings().timeout, MISSED_STEPS * env.period))
        self._controllers = [Controller(policy, Guard(own, env.scenario.arena, guard)) for own in limits]
        self._radio, self._silence = Radio(env, team, policy.spec.message_size), np.zeros(policy.spec.message_size)
        self.decisions: list[Decision] = []
        """Each robot's last."""

    def act(self) -> Tensor:
        env, members = self._env, self._env.teams[self._team]
        sensed = env.senses(self._team, self._camera, self._radio.listen())
        readings = {name: values[0].cpu().numpy() for name, values in sensed.items()}
        ages, positions = env.ages[0, members].tolist(), env.state.position[0, members].tolist()
        self.decisions = []
        for index, controller in enumerate(self._controllers):
            own = {name: values[index] for name, values in readings.items()}
            if env.fresh[0]:  # As in training, a humanoid plays at once from the pose that it is in.
                controller.reset(own["last_command"])
            elif env.robot.drive.takes_twists:  # The simulated wheels may have a lower limit than the file knows of.
                controller.last_command = own["last_command"].astype(float)
            source, position = ("odometry", None) if self._camera else ("pose", positions[index])
            self.decisions.append(controller.step(own, {source: ages[index]}, position))
        said = [self._silence if each.message is None else each.message for each in self._controllers]
        self._radio.send(torch.tensor(np.array(said), dtype=torch.float32, device=env.device))
        commands = np.array([[decision.command for decision in self.decisions]])
        return torch.tensor(commands, dtype=torch.float32, device=env.device)


def _in_simulation(limits: Limits, robot: Robot) -> Limits:
    """A file's limits. A robot that has been sped up is not held to those of the real one's wheels."""
    real, simulated = limits.wheels, robot.drive.limits.wheels
    if real and simulated and simulated.wheel_speed > real.wheel_speed * (1 + ROUNDING):
        return limits.with_wheels(None)
    return limits
