"""The worlds that a team trains in. A recipe's variety gives way to what else its user has set, and says so."""

import logging
from dataclasses import replace

from rondo_core.errors import RondoError
from rondo_policies.common import ranks
from rondo_policies.config.checks import as_trained
from rondo_policies.config.settings import Training
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.env.turnover import TurnoverSettings
from rondo_sim.world.arenas import ArenaRange

log = logging.getLogger(__name__)


def training_worlds(scenario: Scenario, settings: Training, seed: int, compute: Compute) -> Environment:
    """This rank's share."""
    scenario = as_trained(scenario, settings)
    worlds, turnover, arenas = ranks.share(settings.worlds), _turnover(scenario, settings), _arenas(scenario, settings)
    if compute.asked or not settings.backend:
        return Environment(scenario, worlds, seed, compute, turnover, arenas=arenas)
    try:
        return Environment(scenario, worlds, seed, replace(compute, backend=settings.backend), turnover, arenas=arenas)
    except RondoError as refusal:
        env = Environment(scenario, worlds, seed, compute, turnover, arenas=arenas)
        _tell(f"Training on {compute.backend}, as {str(refusal).partition('; ')[0]}.")
        return env


def _turnover(scenario: Scenario, settings: Training) -> TurnoverSettings:
    if settings.turnover != TurnoverSettings() and (scenario.camera or scenario.kit(scenario.side)[0].legs):
        _tell("Training without training.turnover, which is not for cameras or legs.")
        return TurnoverSettings()
    return settings.turnover


def _arenas(scenario: Scenario, settings: Training) -> ArenaRange:
    arenas = settings.arenas
    if arenas.varies and (scenario.camera or settings.logged_starts.logs):
        _tell("Training without training.arenas, as a camera's rooms and logged starts are of one arena.")
        return ArenaRange()
    if arenas.varies and arenas.scale[0] < 1:
        try:
            scenario.task.check_room(arenas.smallest(scenario))
        except (RondoError, ValueError):
            _tell("Training in no arena that is smaller than arena.size, as the game would not fit.")
            return arenas.model_copy(update={"scale": (1.0, max(arenas.scale[1], 1.0))})
    return arenas


def _tell(notice: str) -> None:
    if ranks.leads():
        log.warning(notice)
