"""A lab's game in the simulator."""

from functools import cached_property

import torch
from torch import Tensor

from rondo_core.log.format import Event
from rondo_core.readings import Readings
from rondo_core.rules import OwnRules
from rondo_sim.games import Figures, Verdict
from rondo_sim.games.own.game import Scene
from rondo_sim.games.own.umpire import Umpire
from rondo_sim.placement import Placement
from rondo_sim.simulation import Layout, Simulation, State


class TrueScenes:
    """Follows each world's episode."""

    def __init__(self, simulation: Simulation) -> None:
        scenario = simulation.scenario
        assert isinstance(scenario.game, OwnRules)
        self.umpire, self._teams = Umpire(scenario.game, watchful=True), list(scenario.teams)
        self._size = torch.tensor(scenario.arena.size, device=simulation.device).expand(simulation.worlds, 2)
        self._memory = self._size.new_zeros(simulation.worlds, self.umpire.memory_size)

    def next(self, state: State, fresh: Tensor) -> Scene:
        robots, obstacles = (torch.stack([each.real, each.imag], -1) for each in (state.position, state.obstacles))
        blue, red = robots.split(self._teams, 1)
        scene = self.umpire.advance(Scene(blue, red, obstacles, self._size, self._memory * ~fresh[:, None]))
        self._memory = scene.memory
        return scene


class OwnGame:
    """Until it judges, it needs none of the game's code."""

    removes_robots = False
    result_on_time: int | Tensor = 0

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._placement = simulation, Placement(simulation.scenario, simulation.generator)
        self._scene: Scene | None = None

    def starts(self, worlds: int) -> Layout:
        return self._placement.draw(worlds)

    scatter = starts

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        return torch.zeros_like(alive, dtype=torch.float32)

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        umpire, scene = self._scenes.umpire, self._scenes.next(state, fresh)
        before, self._scene = self._scene or scene, scene
        self._score = umpire.score(scene)
        self.result_on_time = umpire.result(scene, out_of_time=True).long()
        return Verdict(alive, umpire.result(scene, out_of_time=False).long(), umpire.reward(before, scene))

    def intervene(self) -> bool:
        return False

    def events(self, world: int) -> list[Event]:
        return []

    def readings(self, true: bool) -> Readings:
        return {}

    def figures(self, ended: Tensor) -> Figures:
        return {"game_score": (self._score, ended)}

    @cached_property
    def _scenes(self) -> TrueScenes:
        return TrueScenes(self._simulation)
