"""One iteration after another: play, then learn."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from rondo_policies.ppo import Stage, TeamPPO
from rondo_policies.settings import Training
from rondo_policies.student import Student
from rondo_policies.team_env import TeamEnv
from rondo_sim.backends import Compute
from rondo_sim.environment import Environment, Outcome, seed_for
from rondo_sim.players.evader import ScriptedEvader
from rondo_sim.scenario import Scenario

RECENT_EPISODES = 200


class Trainer:
    """The same seed gives the same iterations on a CPU. `samples` is how far a resumed run has already come."""

    def __init__(self, scenario: Scenario, settings: Training, seed: int, compute: Compute, samples: int = 0) -> None:
        self.settings, self.samples, self.diverged = settings, samples, 0
        torch.manual_seed(seed_for("networks", seed, samples))
        env = Environment(scenario, settings.worlds, seed_for("training", seed, samples), compute)
        # Out of step with each other, or every world would run out of time at once.
        env.steps = torch.randint_like(env.steps, env.max_steps)
        self._whole = env.steps == 0
        self.student = Student(env.robot, settings).to(env.device)
        self.env = TeamEnv(env, ScriptedEvader(env), self.student.command)
        self.algorithm = TeamPPO(self.env, self.student, settings, self._stage(0.0))
        self._episodes = {role: deque[tuple[bool, float]](maxlen=RECENT_EPISODES) for role in ("student", "teacher")}

    def iterate(self, progress: float) -> dict[str, float]:
        """Collect one rollout and learn from it; returns its curves. `progress` is the share of the run done."""
        settings, algorithm = self.settings, self.algorithm
        if (stage := self._stage(progress)) != algorithm.stage:
            algorithm.begin(stage)
            for episodes in self._episodes.values():
                episodes.clear()
        algorithm.desired_kl = settings.kl * (1 - 0.8 * min(self.samples / settings.samples, 1))

        outcomes = []
        observations = self.env.get_observations()
        with torch.inference_mode(), _one_thread():
            for _ in range(settings.steps):
                observations, rewards, dones, extras = self.env.step(algorithm.act(observations))
                algorithm.process_env_step(observations, rewards, dones, extras)
                outcomes.append((extras["outcome"], self.env.env.steps))
            algorithm.compute_returns(observations)
            for outcome, steps in outcomes:
                self._count(outcome, steps)
        curves = {"play/reward": float(torch.stack([outcome.reward for outcome, _ in outcomes]).mean())}
        losses, optimiser = algorithm.update()
        self.samples += settings.steps * self.env.num_envs

        curves["play/diverged_worlds"] = self.diverged
        curves |= {f"loss/{name}": value for name, value in losses.items()}
        curves |= {f"optimiser/{name}": value for name, value in optimiser.items()}
        for role, episodes in self._episodes.items():
            if episodes:
                wins, seconds = torch.tensor(list(episodes)).mean(0).tolist()
                curves |= {f"{role}/win_rate": wins, f"{role}/seconds": seconds}
        return curves

    def state(self) -> dict[str, Any]:
        return {**self.algorithm.save(), "diverged": self.diverged}

    def restore(self, state: dict[str, Any]) -> None:
        self.algorithm.load(state)
        self.diverged = state["diverged"]

    def _stage(self, progress: float) -> Stage:
        settings, everyone = self.settings, self.env.num_envs
        if settings.scheme == "student-only":
            return Stage(everyone, reinforce=True, imitation=0.0)
        if settings.scheme == "concurrent":
            worlds = min(max(round(settings.student_share * settings.worlds), 1), settings.worlds - 1)
            return Stage(worlds * self.env.team_size, reinforce=True, imitation=settings.imitation)
        if progress < 1 - settings.student_share:
            return Stage(0, reinforce=True, imitation=0.0)
        return Stage(everyone, reinforce=False, imitation=1.0)

    def _count(self, outcome: Outcome, steps: torch.Tensor) -> None:
        self.diverged += int(outcome.diverged.sum())
        student_worlds = self.algorithm.stage.students // self.env.team_size
        for world in (outcome.ended & self._whole).nonzero()[:, 0].tolist():
            episode = (bool(outcome.result[world] > 0), int(steps[world]) * self.env.env.period)
            self._episodes["student" if world < student_worlds else "teacher"].append(episode)
        self._whole = self._whole | outcome.ended


@contextmanager
def _one_thread() -> Iterator[None]:
    """A rollout's tensors are too small to share out, and torch's idle threads would spin on the physics' cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
