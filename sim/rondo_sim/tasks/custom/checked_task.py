"""A lab's `Task`, with each slip in it named by its line."""

from dataclasses import fields
from functools import cached_property, partial
from types import SimpleNamespace

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.importing import source_of, traced
from rondo_core.robot.spec import Robot
from rondo_sim.common.custom_code import checked, require_tensor
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.custom.loading import own_task
from rondo_sim.tasks.task import Player, Task, Terms, Verdict
from rondo_sim.world.state import Layout, State


def checked_task(world: SensedWorld) -> Task:
    name, kind = world.scenario.game.name, own_task(world.scenario.game)
    assert kind is not None
    file = source_of(kind.step)[0]

    def where_is(method: str) -> str:
        return f"{file}, line {source_of(getattr(kind, method))[1]}: {method}"

    def returned(method: str) -> str:
        return f"{where_is(method)} returned"

    def terms(values: Terms, method: str, worlds: int) -> Terms:
        shapes, where = [(worlds, world.alive.shape[1]), (worlds, 1)], returned(method)
        return {key: require_tensor(each, shapes, f"{where} for {key}", True) for key, each in values.items()}

    class Checked(kind):  # type: ignore[valid-type, misc]
        def reset(self, worlds: int) -> Layout:
            before = dict(vars(self))
            with traced(name, file):
                layout = super().reset(worlds)
            for key, value in vars(self).items():
                if value is not before.get(key) and not isinstance(getattr(kind, key, None), cached_property):
                    raise RondoError(
                        f"{where_is('reset')} sets self.{key}, but it draws ahead, while episodes are under way; "
                        "draw that in `step`, for the worlds of self.world.fresh"
                    )
            bodies = len(world.simulation.scene.bodies)
            for each in fields(Layout):
                shape = worlds, world.scenario.arena.obstacles if each.name == "obstacles" else bodies
                values, where = getattr(layout, each.name, None), f"{returned('reset')} for {each.name}"
                if not (isinstance(values, Tensor) and values.is_complex()):
                    raise RondoError(f"{where} no complex tensor; a Layout holds places as x + iy")
                require_tensor(values.abs(), [shape], where, True)
            return layout

        def step(self, state: State) -> Verdict:
            with traced(name, file):
                verdict = super().step(state)
            if not isinstance(verdict, Verdict):
                raise RondoError(f"{returned('step')} a {type(verdict).__name__}; it should return a Verdict")
            result = require_tensor(verdict.result, [(world.worlds,)], f"{returned('step')} for result", True)
            alive = verdict.alive
            if alive is not None:
                alive = require_tensor(alive, [world.alive.shape], f"{returned('step')} for alive", True) > 0
            paid = terms(verdict.rewards, "step", world.worlds)
            return Verdict(result.sign().long(), paid, None if alive is None else alive & world.alive)

        def step_unjudged(self) -> None:
            self.step(world.state)

        def potentials(self, layout: Layout, alive: Tensor) -> Terms:
            with traced(name, file):
                return terms(super().potentials(layout, alive), "potentials", len(alive))

        def potential(self, layout: Layout, alive: Tensor) -> Tensor:
            """Its potentials may need a whole state, so a curriculum cannot rank starts by them."""
            return alive.float() * 0

        def result_on_time(self) -> int | Tensor:
            with traced(name, file):
                result = super().result_on_time()
            values = torch.full((), result, device=world.device) if isinstance(result, int | float) else result
            return require_tensor(values, [(), (world.worlds,)], returned("result_on_time"), True).sign().long()

        def scripted(self, team: int, robot: Robot) -> Player | None:
            with traced(name, file):
                player = super().scripted(team, robot)
            shape = world.worlds, world.scenario.teams[team], len(robot.drive.top_twist)
            return player and SimpleNamespace(act=partial(checked, player.act, [shape]))

    with traced(name, file):
        return Checked(world)
