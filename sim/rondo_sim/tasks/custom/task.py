"""A lab's `Game` as a task."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.log.format import Event
from rondo_core.log.writer import LogWriter
from rondo_core.readings import GAME_MEMORY, SHIRT, Readings, Signal, game_memory, lineup
from rondo_core.robot.spec import Robot
from rondo_core.rules import FAR_AWAY
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.custom.game import Game
from rondo_sim.tasks.custom.loading import game_of, is_at_hand
from rondo_sim.tasks.custom.probes import Probes
from rondo_sim.tasks.custom.rules import CheckedGame
from rondo_sim.tasks.custom.seekers import Seekers
from rondo_sim.tasks.task import Figures, Player, Task, Verdict
from rondo_sim.world.state import Layout, Scene, State, TrueScene
from rondo_sim.world.world import pairs

MOST_CREDITED = 12
"""With more robots than this, none gets `credit` or `probe`, which take calls of the game for each."""


class GameTask(Task):
    """Until it judges, it needs none of the game's code, so the simulator node can run without."""

    defaults: ClassVar[dict[str, Any]] = {"teams": (3, 0), "opponent_speed": 1.0}
    fits_any_arena = True

    @classmethod
    def signals(cls, config: WorldConfig, team: int) -> tuple[Signal, ...]:
        game = CheckedGame(config)
        told = [game_memory(game.memory_size)] if game.tells else []
        told += [SHIRT, lineup(config.teams[team])] if game.by_shirt else []
        return (*super().signals(config, team), *told)

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        self._scene: TrueScene | None = None
        self._chance = torch.Generator().manual_seed(world.generator.initial_seed() + 1).get_state()
        self._logged: Tensor | None = None
        self._probes: Probes | None = None
        blues, reds = world.scenario.teams
        self._signs = torch.tensor([1.0] * blues + [-1.0] * reds, device=world.device)
        self.has_code = is_at_hand(world.scenario.game)

    def reset(self, worlds: int) -> Layout:
        layout, config = super().reset(worlds), self.world.scenario
        if not self.has_code or type(game_of(config.game)).starts is Game.starts:
            return layout
        blue, red, movables = pairs(layout.position).split([*config.teams, len(config.arena.objects)], 1)
        size = self.world.size.expand(worlds, 2)
        named = dict(zip(config.arena.object_names, movables.unbind(1), strict=True))
        drawn = Scene(blue, red, pairs(layout.obstacles), size, size.new_zeros(worlds, self.game.memory_size), named)
        with self._own_chance():
            scene = self.game.starts(drawn)
        bodies = torch.cat([scene.blue, scene.red, *(scene.objects[name][:, None] for name in named)], 1)
        position, obstacles = (torch.complex(*each.float().unbind(-1)) for each in (bodies, scene.obstacles))
        return replace(layout, position=position, obstacles=obstacles)

    def step(self, state: State) -> Verdict:
        before, chance = self._scene, self._chance
        scene = self._advance()
        self._score = self.game.score(scene)
        self._on_time = self.game.result(scene, out_of_time=True).long()
        result = self.game.result(scene, out_of_time=False).long()
        if not self.world.rewarded:
            return Verdict(result)
        rewards = self.game.rewards(before or scene, scene)
        asked = (self.world.scenario.rewards.model_extra or {}).keys() - rewards.keys()
        if "result" in asked:
            # No robot knows the time, so a lead is paid for as it is held, and not as time runs out.
            lead = self._on_time * (self.world.period / self.world.scenario.game.seconds)
            rewards["result"] = torch.where(result != 0, result, lead)[:, None] * self._signs
        if "credit" in asked:
            rewards["credit"] = self._credit(before or scene, scene, chance)
        if "approach" in asked:
            rewards["approach"] = self._approach(before or scene, scene)
        if "probe" in asked:
            rewards["probe"] = self._probe(before or scene, scene)
        return Verdict(result, rewards)

    def step_unjudged(self) -> None:
        if self.has_code:
            self._advance()

    def _advance(self) -> TrueScene:
        """Move the game's memory on by a step."""
        world = self.world
        blank = world.memory.new_zeros(world.worlds, self.game.memory_size) + world.first_memory
        world.memory = blank if self._scene is None else torch.where(world.fresh[:, None], blank, world.memory)
        with self._own_chance():
            self._scene = self.game.advance(world.scene())
        world.memory = self._scene.memory
        return self._scene

    def result_on_time(self) -> Tensor:
        return self._on_time

    def readings(self, team: int, noisy: bool) -> Readings:
        """A teacher is told a memory that it cannot work out, even if it is secret."""
        memory, size = self.world.memory, self.world.scenario.teams[team]
        if not self.has_code:
            return {}
        readings = self.world.motion_capture.lineup(team, noisy) if self.game.by_shirt else {}
        if memory.shape[1] and self.game.refereed and not (noisy and self.game.secret):
            readings[GAME_MEMORY] = memory[:, None].expand(-1, size, -1)
        return readings

    def scripted(self, team: int, robot: Robot) -> Player:
        return Seekers(self.world, team, robot, self.game)

    def record(self, log: LogWriter, time: int) -> None:
        """A memory that depends on chance cannot be worked out again from the poses, nor should one that was told."""
        memory = self.world.memory[0]
        if self.game.refereed and (self._logged is None or self.world.fresh[0] or not memory.equal(self._logged)):
            log.event(time, Event(kind="memory", values=memory.tolist()))
            self._logged = memory

    def figures(self, ended: Tensor) -> Figures:
        return {"game_score": (self._score, ended)}

    def _approach(self, before: TrueScene, after: TrueScene) -> Tensor:
        """How much nearer each robot has come to the nearest of the targets that its team had, in metres."""
        gains = []
        for team, members in enumerate(self.world.teams):
            places, worth = pad(self.game.targets(before, team)[..., :3], (0, 0, 0, 1)).split([2, 1], -1)
            gains.append(_gain(before.position[:, members], after.position[:, members], places, worth[..., 0] > 0))
        return torch.cat(gains, 1)

    def _probe(self, before: TrueScene, after: TrueScene) -> Tensor:
        """The same, for the nearest place at which a robot would have raised the score."""
        if not self.weight("probe") or len(self._signs) > MOST_CREDITED:
            return 0 * after.position[..., 0]
        if self._probes is None:
            self._probes = Probes(lambda scene: self._would_score(scene, self._chance), after, self._signs)
        gain = _gain(before.position, after.position, self._probes.places, self._probes.better)
        self._probes.update(after, self._score, self.world.fresh)
        return gain

    def _credit(self, before: Scene, after: Scene, chance: Tensor) -> Tensor:
        """A difference reward: what each robot's own move did for the score, beyond its team's mean.

        `chance` is as the step began, so that the game draws the same as if that robot had stood still.
        """
        teams = self.world.scenario.teams
        was, now = (torch.cat([each.blue, each.red], 1) for each in (before, after))
        effects = torch.zeros_like(now[..., 0])
        if not self.weight("credit") or max(teams) == 1 or sum(teams) > MOST_CREDITED:
            return effects
        for robot, one in enumerate(torch.eye(sum(teams), dtype=torch.bool, device=now.device)):
            blue, red = torch.where(one[:, None], was, now).split(list(teams), 1)
            otherwise = replace(after, blue=blue, red=red, memory=before.memory)
            effects[:, robot] = self._score - self._would_score(otherwise, chance)
        sides = (effects * self._signs).split(list(teams), 1)
        return torch.cat([own.shape[1] * own - own.sum(1, keepdim=True) for own in sides], 1)

    def _would_score(self, scene: Scene, chance: Tensor) -> Tensor:
        """After a step into that scene, drawing from `chance`. The game's own stream stays as it is."""
        with torch.random.fork_rng(devices=[]):
            torch.set_rng_state(chance)
            return self.game.score(self.game.advance(scene))

    @cached_property
    def game(self) -> CheckedGame:
        return CheckedGame(self.world.scenario, watchful=True)

    @contextmanager
    def _own_chance(self) -> Iterator[None]:
        """A game draws from torch's global stream. On a CPU it is lent one that follows from the seed alone."""
        others = torch.get_rng_state()
        torch.set_rng_state(self._chance)
        try:
            yield
        finally:
            self._chance = torch.get_rng_state()
            torch.set_rng_state(others)


def _gain(before: Tensor, after: Tensor, places: Tensor, wanted: Tensor) -> Tensor:
    """How much nearer robots `[world, robot, 2]` have come to the nearest of the `places` that each has `wanted`."""
    gaps = ((robots[:, :, None] - places).norm(dim=-1) for robots in (before, after))
    was, now = (torch.where(wanted, each, FAR_AWAY).amin(-1) for each in gaps)
    return was - now
