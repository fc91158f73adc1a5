"""One iteration after another: the sides whose turn it is play, then learn, and now and then join the pool."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from rondo_core.code_names import names_code
from rondo_core.errors import RondoError
from rondo_core.policy_file import Provenance
from rondo_core.rules import RED, Team
from rondo_core.settings import validate
from rondo_policies.algorithms.kickstart import require_like_features
from rondo_policies.common import ranks
from rondo_policies.common.heap import keep_freed_memory
from rondo_policies.common.run_files import POOL_FOLDER
from rondo_policies.config.checks import check_plan
from rondo_policies.config.settings import Training
from rondo_policies.league.ratings import Results
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.export import require_exportable
from rondo_policies.policy.trained import Trained, first_weights
from rondo_policies.training.lost import without_lost_files
from rondo_policies.training.runner import TeamRunner
from rondo_policies.training.warm_start import warm_start
from rondo_policies.training.worlds import training_worlds
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, seed_for
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import BUILT_IN, is_coded, require_game


class Trainer:
    """The same seed gives the same iterations on a CPU. Ranks play worlds of their own, and all have the same state."""

    def __init__(
        self,
        scenario: Scenario,
        settings: Training,
        seed: int,
        compute: Compute,
        folder: Path,
        state: dict[str, Any] | None = None,
    ) -> None:
        """Snapshots and kept rollouts go under `folder`. `state` is that of a run to resume."""
        for samples in (0, *(phase.after for phase in settings.phases)):
            check_plan(_paying(scenario, settings, samples), settings.at(samples))
        keep_freed_memory()
        self._scenario, self._plan, self._seed, self._compute, self._folder = scenario, settings, seed, compute, folder
        self._begin(state)

    def _begin(self, state: dict[str, Any] | None) -> None:
        """Each phase has worlds and learners of its own, which take over from the last as a resumed run does."""
        seed, compute, folder, saved = self._seed, self._compute, self._folder, state or {}
        scenario = _paying(self._scenario, self._plan, saved.get("samples", 0))
        phase = self._plan.at(saved.get("samples", 0))
        self.settings = settings = without_lost_files(phase) if state else phase
        self.results = Results()
        self.samples, self._snapshots, self._kept = (saved.get(key, 0) for key in ("samples", "snapshots", "kept"))
        self._progress = saved.get("progress", 0.0)
        """The furthest so far, so that nothing which has faded comes back when a run is made longer."""
        self.earlier: dict[str, tuple[float, int]] = saved.get("earlier", {})
        """The minutes and samples of each run that this one builds on."""
        self._until = min((each.after for each in settings.phases if each.after > self.samples), default=math.inf)
        rank = () if ranks.leads() else (ranks.index(),)
        teams = [scenario.side] if settings.league.sides == "one" else [scenario.side, 1 - scenario.side]
        policies = [
            each.to(compute.device) for each in first_weights(scenario, settings, teams, seed, self.samples, *rank)
        ]
        for policy in policies if ranks.leads() else ():
            if settings.exported_code or (policy.code and policy.team == RED):  # Blue's part is in the rules' graph.
                require_exportable(policy)
        for policy, weights in zip(policies, saved.get("policies", []), strict=False):
            policy.load_state_dict(weights)
        self.runners: list[TeamRunner] = []
        for index, policy in enumerate(policies):
            own_seed = seed_for("training", seed, self.samples, index, *rank)
            own = _for_the_other_side(settings) if index else settings
            env = training_worlds(scenario, own, own_seed, compute)
            if own.warm_start and not state:
                warm_start(policy, self._source(own.warm_start, env, policy.team))
            kickstart = own.kickstart
            teaching = kickstart.teachers if self._progress < max(kickstart.fade, kickstart.copy_first) else ()
            teachers = [self._source(teacher, env, policy.team).policy for teacher in teaching if not _steers(teacher)]
            for teacher in teachers:
                require_like_features(teacher, policy)
            self.runners.append(TeamRunner(env, policy, policies[index - 1], teachers, own, folder / POOL_FOLDER))
            for run in own.experience.runs if not state else ():
                old = self._source(run, env, policy.team).policy
                if (old.scenario.rewards, old.settings.normalise_rewards) != (scenario.rewards, own.normalise_rewards):
                    raise RondoError(f"training.experience.runs: {run} was paid other rewards; use its recipe's")
        self.results.restore(saved.get("results", []))
        for runner, runner_state in zip(self.runners, saved.get("camps", []), strict=False):
            runner.restore(runner_state)
        for runner in self.runners:
            ranks.copy_leader(*runner.algorithm.modules())

    def iterate(self, progress: float) -> dict[str, float]:
        """Collect one rollout and learn from it; returns its curves. `progress` is the share of the run done."""
        if self.samples >= self._until:
            self._begin(self.state())
        league, runners, self._progress = self.settings.league, self.runners, max(progress, self._progress)
        spent = min(self.samples / self.settings.samples, 1.0)
        if league.sides == "alternate":
            runners = [runners[sum(runner.env.updates for runner in runners) // league.turn % 2]]
        with _one_thread():
            for runner in runners:
                with runner.blamed():
                    results = runner.play(self._progress)
                for opponent, result in results:
                    self.results.add(self._next_snapshot(runner), self._rated_as(opponent, runner), result)
        self._keep_rollouts(runners)
        curves: dict[str, float] = {}
        for runner in runners:
            prefix = "" if runner is self.runners[0] else f"{runner.name}/"
            with runner.blamed():
                curves |= {prefix + name: value for name, value in runner.learn(spent).items()}
            self.samples += self.settings.steps * runner.env.num_envs * ranks.count()
        return curves | {"play/diverged_worlds": self.diverged}

    def snapshot_if_due(self, provenance: Callable[[], Provenance]) -> None:
        """Each learner joins the pool of the side that it plays against."""
        league = self.settings.league
        if league.pool and self.samples >= (self._snapshots + 1) * league.snapshot_samples:
            for index, runner in enumerate(self.runners):
                name = self._next_snapshot(runner)
                if ranks.leads():
                    snapshot = Checkpoint(provenance=provenance(), policies={runner.name: runner.policy.state_dict()})
                    snapshot.save(self._folder / POOL_FOLDER / name)
                self.runners[index - 1].pool.add(name)
            self._snapshots += 1
            ranks.wait()  # No rank may draw a member before its file is there.

    @property
    def diverged(self) -> int:
        return sum(runner.log.diverged for runner in self.runners)

    @property
    def policies(self) -> dict[Team, dict[str, Any]]:
        return {runner.name: runner.policy.state_dict() for runner in self.runners}

    def state(self) -> dict[str, Any]:
        return {
            "samples": self.samples,
            "progress": self._progress,
            "snapshots": self._snapshots,
            "kept": self._kept,
            "earlier": self.earlier,
            "policies": list(self.policies.values()),
            "results": self.results.state(),
            "camps": [runner.state() for runner in self.runners],
        }

    def _next_snapshot(self, runner: TeamRunner) -> str:
        """Results are credited to the snapshot that the learner is about to become."""
        return f"{runner.name}-{self._snapshots + 1:03}.pt"

    def _rated_as(self, opponent: str, runner: TeamRunner) -> str:
        """Where the sides differ, `scripted` pursuers and a `scripted` evader are two players."""
        two = len(self.runners) > 1 and not runner.env.env.task.sides_alike and opponent in BUILT_IN
        return f"{opponent} {'red' if runner.name == 'blue' else 'blue'}" if two else opponent

    def _keep_rollouts(self, runners: list[TeamRunner]) -> None:
        wanted = self.settings.experience.record
        if self._kept < wanted and self._progress >= (self._kept + 0.5) / wanted:
            self._kept += 1
            for runner in runners:
                if ranks.leads():
                    runner.algorithm.keep_rollout(self._folder, self._kept)

    def _source(self, name: str, env: Environment, team: int) -> Trained:
        if is_coded(name):
            raise RondoError(f"'{name}' has no weights to reuse; name a policy file, a run folder or a shipped policy")
        source = Trained.load(name, team)
        # Features are in units of each robot's own limits, so what one body has learned is a start for its teammates.
        bodies = [robot.name for robot in env.fleets[team].kinds]
        if not any(group.body in bodies for group in source.policy.groups):
            source.spec.require_robot(bodies[0], source.path)
        if source.policy.scenario.has_arena:  # A skill serves any game.
            require_game(source.path, source.spec, env, team)
        made = source.spec.provenance  # Keyed so that a run counts once, whichever of its files is named.
        self.earlier[f"{made.seed} {made.samples} {made.minutes}"] = made.minutes, made.samples
        return source


def _paying(scenario: Scenario, plan: Training, samples: int) -> Scenario:
    """With the rewards that hold after so many samples."""
    for phase in plan.begun(samples):
        weights = scenario.rewards.model_dump() | phase.rewards
        rewards = validate(type(scenario.rewards), weights, "the rewards of training.phases")
        scenario = scenario.model_copy(update={"rewards": rewards})
    return scenario


def _steers(teacher: str) -> bool:
    return teacher == "scripted" or names_code(teacher)


def _for_the_other_side(settings: Training) -> Training:
    """Policies that a recipe names are its own team's. `scripted` plays, and teaches, either side."""
    opponents = ("varied",) if "varied" in settings.league.opponents else ("scripted",)
    own = settings.afresh(settings.league.model_copy(update={"opponents": opponents}))
    teachers = ("scripted",) * ("scripted" in settings.kickstart.teachers)
    kickstart = settings.kickstart.model_copy(update={"teachers": teachers})
    worlds = max(round(settings.worlds * settings.league.other_worlds), 2 * ranks.count())
    return own.model_copy(update={"kickstart": kickstart, "worlds": worlds})


@contextmanager
def _one_thread() -> Iterator[None]:
    """A rollout's tensors are too small to share out, and torch's idle threads would spin on the physics' cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
