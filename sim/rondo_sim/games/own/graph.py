"""A game's rules as the text that `rondo_core.rules_graph` runs."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, OwnRules
from rondo_core.rules_graph import INPUTS, OUTPUTS
from rondo_sim.games.own.game import Scene
from rondo_sim.games.own.umpire import Umpire
from rondo_sim.scenario import Scenario


def rules_graph(scenario: Scenario) -> str:
    """Empty for Rondo's own games."""
    if not isinstance(scenario.game, OwnRules):
        return ""
    from rondo_sim.onnx_graph import to_onnx

    umpire = Umpire(scenario.game)
    # The exporter takes an axis of 0 or 1 for fixed, and a roster may have more.
    counts = (max(count, 2) for count in (*scenario.teams, scenario.arena.obstacles))
    with torch.inference_mode(False), exporting(scenario):
        example = [*(torch.zeros(1, count, 2) for count in counts), torch.ones(1, 2), torch.ones(1, umpire.memory_size)]
        model = to_onnx(_Rules(umpire), example, 3 * [{1: torch.export.Dim.AUTO}] + 2 * [{}], INPUTS, OUTPUTS)
    return base64.b64encode(model.SerializeToString()).decode()


@contextmanager
def exporting(scenario: Scenario) -> Iterator[None]:
    """In a lab's own game, a failure to export is put down to its code."""
    try:
        yield
    except torch.onnx.OnnxExporterError as error:
        if not isinstance(scenario.game, OwnRules):
            raise
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise RondoError(
            f"{scenario.game.code} cannot be exported to ONNX: {cause}\nUse torch operations on real numbers, with "
            "torch.where in place of `if`, and no .item(), len() or numpy"
        ) from None


class _Rules(nn.Module):
    def __init__(self, umpire: Umpire) -> None:
        super().__init__()
        self._umpire = umpire

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        umpire = self._umpire
        scene = umpire.advance(Scene(*inputs))
        results = (umpire.result(scene, out_of_time) for out_of_time in (False, True))
        return scene.memory.clone(), umpire.score(scene), *results, umpire.targets(scene, BLUE)
