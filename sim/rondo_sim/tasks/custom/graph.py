"""A game's rules as the text that `rondo_core.rules_graph` runs."""

import base64
from dataclasses import replace

import torch
from torch import Tensor, nn

from rondo_core.games.custom import CustomRules
from rondo_core.rules import BLUE
from rondo_core.rules_graph import HELD, INPUTS, OBJECTS, OUTPUTS
from rondo_sim.config.world import WorldConfig
from rondo_sim.tasks.custom.loading import own_task
from rondo_sim.tasks.custom.rules import CheckedGame
from rondo_sim.world.state import Scene


def rules_graph(config: WorldConfig) -> str:
    """Empty but for a lab's `Game`."""
    if not isinstance(config.game, CustomRules) or own_task(config.game):
        return ""
    from rondo_sim.common.onnx_graph import exporting, to_onnx

    game, objects = CheckedGame(config), config.arena.object_names
    with torch.inference_mode(False), exporting([config.game.code]):
        scene = game.example()
        inputs = {name: getattr(scene, name) for name in INPUTS}
        if objects:
            inputs[OBJECTS] = torch.zeros(1, len(objects), 2)
        if game.refereed:
            inputs[HELD] = torch.zeros(1, 1)
        axes = [{1: torch.export.Dim.AUTO} if name in ("blue", "red", "obstacles") else {} for name in inputs]
        model = to_onnx(_Rules(game, list(inputs), objects), list(inputs.values()), axes, list(inputs), OUTPUTS)
    return base64.b64encode(model.SerializeToString()).decode()


class _Rules(nn.Module):
    def __init__(self, game: CheckedGame, inputs: list[str], objects: list[str]) -> None:
        super().__init__()
        self._game, self._inputs, self._objects = game, inputs, objects

    def forward(self, values: list[Tensor]) -> tuple[Tensor, ...]:
        game, inputs = self._game, dict(zip(self._inputs, values, strict=True))
        objects = {name: inputs[OBJECTS][:, index] for index, name in enumerate(self._objects)}
        scene = game.advance(Scene(**{name: inputs[name] for name in INPUTS}, objects=objects))
        if HELD in inputs:
            scene = replace(scene, memory=torch.where(inputs[HELD] > 0, inputs["memory"], scene.memory))
        results = (game.result(scene, out_of_time) for out_of_time in (False, True))
        return scene.memory.clone(), game.score(scene), *results, game.targets(scene, BLUE)[..., :3]
