"""One team in training: its own worlds, opponents, policy and critic. A rollout, then an update."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rondo_core.rules import TEAM_NAMES
from rondo_policies import ranks
from rondo_policies.curriculum import syllabus
from rondo_policies.curriculum.shaping import annealed
from rondo_policies.episodes import Episode, EpisodeLog
from rondo_policies.footprint import require_room
from rondo_policies.form import Form
from rondo_policies.happo import update_in_turn
from rondo_policies.league.fixtures import Fixtures
from rondo_policies.league.pool import Pool
from rondo_policies.policy import Policy
from rondo_policies.ppo import Aid, Stage, TeamPPO
from rondo_policies.reuse import experience
from rondo_policies.reuse.kickstart import Kickstarter
from rondo_policies.reuse.warm_start import SETTLING_SHARE, SETTLING_UPDATES
from rondo_policies.settings import Training
from rondo_policies.sight.lookout import Lookout
from rondo_policies.starts import Starts
from rondo_policies.team_env import TeamEnv
from rondo_sim.environment import Environment
from rondo_sim.players.lineup import Coded, coded, is_coded


class Camp:
    def __init__(
        self, env: Environment, policy: Policy, rival: Policy, teachers: list[Policy], settings: Training, pool: Path
    ) -> None:
        """`rival` is the latest policy of the other side, which may be this one. `pool` is the snapshots' folder."""
        self.policy, self.settings, self.updates, team = policy, settings, 0, policy.team
        self.name, league = TEAM_NAMES[team], settings.league
        rng = np.random.default_rng(env.simulation.generator.initial_seed())
        # Out of step with each other, or every world would run out of time at once.
        env.steps = torch.randint_like(env.steps, env.max_steps)
        if env.simulation.skeleton and settings.fallen_starts is not None:
            env.simulation.skeleton.fallen_share = settings.fallen_starts
        self.pool = Pool(env, 1 - team, pool, league.hardness, rng)
        self.fixtures = Fixtures(env, 1 - team, league, self.pool, rival, rival is policy and env.scenario.symmetric)
        rendered = settings.student_squads(env.worlds)
        self._lookout = Lookout(env, policy.eyes, rendered, settings.sight) if policy.eyes else None
        self.env = TeamEnv(env, policy, self.fixtures, self._lookout)
        self.syllabus = syllabus(settings.curriculum, len(self.fixtures.fixed) * ranks.count(), rng)
        self._starts = Starts(self.env, settings, self.syllabus, self.fixtures.fixed)
        self.log = EpisodeLog(self.env, self._starts)
        self._fixed = set(self.fixtures.fixed.tolist())
        self._form = Form(env.max_steps)

        role = policy.role(torch.arange(self.env.team_size, device=env.device)).repeat(self.env.squads)
        self._rows = [
            (role == index).nonzero()[:, 0] if len(policy.roles) > 1 else slice(None) for index in role.unique()
        ]
        require_room(self.env, settings)
        self.learners = [
            TeamPPO(observations, student, settings, self._stage(0.0, len(observations)))
            for observations, student in zip(self._by_role(self.env.get_observations()), policy.students, strict=True)
        ]
        self._kickstarters = [Kickstarter(teachers, policy.helm, learner) for learner in self.learners]
        self._advice: dict[Coded, list[torch.Tensor]] = {
            coded(name): [] for name in settings.kickstart.teachers if is_coded(name)
        }
        """What each teacher that is code would have done, at each step of the rollout."""
        runs = settings.experience.runs
        self._experience = [
            experience.OldExperience(runs, self.name, post.body, learner, rng)
            for post, learner in zip(policy.posts, self.learners, strict=True)
            if runs
        ]

    @torch.inference_mode()
    def play(self, progress: float) -> list[tuple[str, int]]:
        """Collect a rollout. `progress` is the share of the run done.

        Returns the students' results, of all ranks, that count for ratings: the opponent, and 1, 0 or -1.
        """
        self.begin_rollout(progress)
        for _ in range(self.settings.steps):
            self.step()
        for learner, seen in zip(self.learners, self._observations, strict=True):
            learner.compute_returns(seen)
        # Every rank takes in all episodes in the same order, which keeps curriculum, shaping and pool the same.
        everyones = chain(*ranks.gathered([(episode, self._setting(episode)) for episode in self.log.take()]))
        ended = sorted(((Episode(*episode), setting) for episode, setting in everyones), key=lambda each: each[0].ended)
        return [result for episode, setting in ended if (result := self._take_in(episode, *setting))]

    def begin_rollout(self, progress: float) -> None:
        """All that the host decides for a rollout."""
        logged, kickstart = self.settings.logged_starts, self.settings.kickstart
        self._progress = progress
        for learner in self.learners:
            if (stage := self._stage(progress, learner.storage.num_envs)) != learner.stage:
                learner.begin(stage)
                self._form.clear()
            if final := self.settings.final_exploration:
                learner.limit_exploration(final + (self.settings.exploration - final) * max(0, 1 - progress))
        self._starts.logged_share = logged.share * max(0, 1 - progress / logged.fade)
        self._starts.prepare()
        self.fixtures.rotate()
        self._observations = self._by_role(self.env.get_observations())
        self._paid = torch.zeros((), device=self.env.device)
        self._advice = {teacher: [] for teacher in self._advice}
        self._kick = kickstart.weight * max(0, 1 - progress / kickstart.fade) if kickstart.teachers else 0
        if kickstart.teachers and self.learners[0].stage.copying:
            self._kick = 1.0

    def step(self) -> None:
        """One control step of a rollout. On a GPU, it copies nothing to or from the host and never waits."""
        env, learners = self.env, self.learners
        for teacher, advice in self._advice.items() if self._kick else ():
            advice.append(env.scripted_actions(teacher))
        actions = torch.empty(env.num_envs, env.num_actions, device=env.device)
        for learner, rows, seen in zip(learners, self._rows, self._observations, strict=True):
            actions[rows] = learner.act(seen)
        seen, rewards, dones, extras = env.step(actions)
        self._observations = self._by_role(seen)
        for learner, rows, seen in zip(learners, self._rows, self._observations, strict=True):
            learner.process_env_step(seen, rewards[rows], dones[rows], {"acted": extras["acted"][rows]})
        self.log.follow(extras["outcome"], rewards)
        self._starts.follow()
        self._paid += rewards.mean()

    def learn(self, spent: float) -> dict[str, float]:
        """Update on the rollout just played; returns the curves. `spent` is the share of the budget of samples."""
        settings = self.settings
        aids: list[list[Aid]] = [[] for _ in self.learners]
        for own, kickstarter, rows in zip(aids, self._kickstarters if self._kick else (), self._rows, strict=False):
            own.append(kickstarter.aid(self._kick, [actions[rows] for actions in chain(*self._advice.values())]))
        for own, old in zip(aids, self._experience, strict=False):
            own += old.aids(settings.experience.weight)
        for learner in self.learners:
            learner.desired_kl = settings.kl * (1 - 0.8 * spent)
        reports = update_in_turn(self.learners, aids, self.env.squads)
        self.updates += 1

        paid, difficulty = ranks.stacked(torch.stack([self._paid, self._starts.difficulty.mean()])).mean(0).tolist()
        curves = {"play/reward": paid / settings.steps, "play/shaping": self.env.shaping, "play/difficulty": difficulty}
        for role, (losses, optimiser) in zip(self.policy.roles, reports, strict=True):
            suffix = f"/{role}" if len(reports) > 1 else ""
            curves |= {f"loss/{name}{suffix}": value for name, value in losses.items()}
            curves |= {f"optimiser/{name}{suffix}": value for name, value in optimiser.items()}
        return curves | self._form.curves() | (self._lookout.learn(self._progress) if self._lookout else {})

    def state(self) -> dict[str, Any]:
        return {
            "learners": [learner.save() for learner in self.learners],
            "updates": self.updates,
            "diverged": self.log.diverged,
            "shaping": self.env.shaping,
            "pool": self.pool.state(),
            "syllabus": self.syllabus.state() if self.syllabus else {},
            "sight": self._lookout.state() if self._lookout else {},
        }

    def restore(self, state: dict[str, Any]) -> None:
        for learner, saved in zip(self.learners, state["learners"], strict=True):
            learner.load(saved)
        self.updates, self.log.diverged, self.env.shaping = state["updates"], state["diverged"], state["shaping"]
        self.pool.restore(state["pool"])
        if self.syllabus:
            self.syllabus.restore(state["syllabus"])
        if self._lookout:
            self._lookout.restore(state["sight"])

    def _by_role(self, values: Any) -> list[Any]:
        return [values[rows] for rows in self._rows] if len(self._rows) > 1 else [values]

    def _stage(self, progress: float, everyone: int) -> Stage:
        settings, squads = self.settings, self.env.squads
        if settings.kickstart.teachers and progress < settings.kickstart.copy_first:
            return Stage(everyone, reinforce=False, imitation=1.0, settling=True, copying=True)
        if settings.warm_start and self.updates < SETTLING_UPDATES and progress < SETTLING_SHARE:
            return Stage(everyone, reinforce=False, imitation=1.0, settling=True)
        if settings.scheme == "student-only":
            return Stage(everyone, reinforce=True, imitation=0.0)
        if settings.scheme == "concurrent":
            students = settings.student_squads(squads)
            return Stage(students * (everyone // squads), reinforce=True, imitation=settings.imitation)
        if progress < 1 - settings.student_share:
            return Stage(0, reinforce=True, imitation=0.0)
        return Stage(everyone, reinforce=False, imitation=1.0)

    def _setting(self, episode: Episode) -> tuple[bool, bool, str | None]:
        """What only its own rank knows: if a student played, if in a fixed world, and whom it counts against."""
        learner = self.learners[0]
        by_student = episode.world < learner.stage.students * self.env.squads // learner.storage.num_envs
        return by_student, episode.world in self._fixed, self.fixtures.opponent_of(episode.world, episode.began)

    def _take_in(self, episode: Episode, by_student: bool, fixed: bool, opponent: str | None) -> tuple[str, int] | None:
        if not episode.real:
            if self.syllabus:
                self.syllabus.record(np.array(episode.difficulty), episode.result > 0, episode.reward)
            return None
        if fixed and (win_rate := self._form.add(episode, by_student)) is not None:
            self.env.shaping = annealed(self.env.shaping, win_rate, self.settings.shaping)
        if not opponent:
            return None
        self.pool.record(opponent, episode.result)
        return (opponent, episode.result) if by_student else None
