"""Refusals of training settings that do not fit the game."""

from rondo_core.code_names import names_code
from rondo_core.errors import RondoError
from rondo_core.games.registry import GAMES
from rondo_core.rules import BLUE, RED, by_shirt
from rondo_core.settings import validate
from rondo_policies.common import ranks
from rondo_policies.config.settings import Training
from rondo_sim.env.scenario import Scenario
from rondo_sim.env.turnover import TurnoverSettings
from rondo_sim.robots.loading import load_robot


def as_trained(scenario: Scenario, settings: Training) -> Scenario:
    """With the keys of `training.game`."""
    if not settings.game:
        return scenario
    if scenario.game.name not in GAMES or "name" in settings.game:
        raise RondoError("training.game is for the settings of Rondo's own games, and not for their name")
    game = validate(type(scenario.game), scenario.game.model_dump() | settings.game, "training.game")
    changed = scenario.model_copy(update={"game": game})
    try:
        changed.area  # noqa: B018 - The rules refuse an arena that they do not fit.
        changed.task.check(changed)
    except ValueError as error:
        raise RondoError(f"training.game: {error}") from None
    return changed


def check_plan(scenario: Scenario, settings: Training) -> None:
    as_trained(scenario, settings)
    if ranks.share(settings.worlds) < 2:
        raise RondoError(
            f"training.worlds: {settings.worlds} are shared out among {ranks.count()} ranks, which need 2 each; raise "
            "it, or start fewer processes"
        )
    if names_code(settings.algorithm) and ranks.count() > 1:
        raise RondoError("training.algorithm: one of your own runs in one process, as nothing averages its gradients")
    if settings.adapter == "targets" and scenario.task.adapter != "game":
        raise RondoError("training.adapter: targets is for a game of your own; leave it out")
    if settings.capture and (code := _own_code(scenario, settings)):
        raise RondoError(f"training.capture: a graph would only repeat what {code[0]} once did; leave it out")
    if settings.harness and not load_robot(scenario.robot).legs:
        raise RondoError("training.harness is for robots on legs; leave it out")
    steers_legs = scenario.has_arena and load_robot(scenario.robot).legs and not settings.sight.from_pixels
    if settings.keep_footwork and not (steers_legs and settings.warm_start):
        raise RondoError(
            "training.keep_footwork is for a game on legs with a training.warm_start, and not from pixels; leave it out"
        )
    _check_swarm(scenario, settings)
    if settings.sight.from_pixels:
        _check_pixels(scenario, settings)
    _check_sides(scenario, settings)
    if settings.arenas.varies and not scenario.task.fits_any_arena:
        raise RondoError(f"training.arenas: {scenario.game.name} is played in one arena; leave it out")


def _own_code(scenario: Scenario, settings: Training) -> list[str]:
    """All that may keep state where a capture cannot see it. What is exported keeps none."""
    players = *settings.league.opponents, *settings.kickstart.teachers
    terms = (term.code for term in scenario.reward_terms.values())
    simulated = getattr(scenario.game, "code", None), scenario.robot.embodiment, *scenario.sensors.custom, *terms
    return [name for name in (settings.algorithm, *players, *simulated) if name and names_code(name)]


def _check_swarm(scenario: Scenario, settings: Training) -> None:
    network, game = settings.network, scenario.game.name
    legs = load_robot(scenario.robot).drive.locomotion
    if network.encoder in ("graph", "steering", "mlp") and (scenario.camera or legs):
        raise RondoError(f"training.network.encoder: {network.encoder} is not for cameras or legs; use pooled")
    if network.local and (scenario.task.adapter != "planar" or scenario.camera):
        raise RondoError("training.network.local is for pursuit without cameras; leave it out")
    if network.message and (scenario.task.adapter not in ("planar", "hide-and-seek") or scenario.camera):
        raise RondoError("training.network.message is for pursuit without cameras, and hide-and-seek; leave it out")
    if network.message and (len(set(settings.roles)) > 1 or any(len(scenario.kit(team)) > 1 for team in (BLUE, RED))):
        raise RondoError("training.network.message needs teammates that share one network: one role, and one body")
    if settings.turnover != TurnoverSettings() and not scenario.task.has_turnover:
        raise RondoError("training.turnover is for Rondo's own games; leave it out")
    if (
        scenario.task.only_tells_blue
        and scenario.teams[RED]
        and (settings.league.sides != "one" or len(scenario.kit(BLUE)) > 1)
    ):
        raise RondoError(f"in {game} only blue learns, and with one body: set training.league.sides to one")


def _check_pixels(scenario: Scenario, settings: Training) -> None:
    if not scenario.camera:
        raise RondoError("training.sight.kind: pixels needs a section `camera`; add it, or set the kind to tracker")
    for name in (name for name, prior in settings.priors if prior):
        raise RondoError(f"training.priors.{name}: a pixel policy has no priors; set it to false")
    if settings.experience.runs or settings.experience.record or settings.algorithm != "ppo":
        raise RondoError(
            "a pixel policy learns by ppo, and keeps its own frames; leave out its algorithm and experience"
        )


def _check_sides(scenario: Scenario, settings: Training) -> None:
    league = settings.league
    if scenario.camera and settings.scheme == "two-stage":
        raise RondoError("a team with cameras learns beside its teacher: set training.scheme to concurrent")
    if (
        not load_robot(scenario.robot).drive.takes_twists
        and settings.curriculum.kind != "none"
        and settings.curriculum.slowest != 1
    ):
        raise RondoError("opponents on legs cannot be slowed: set training.curriculum.slowest to 1")
    if not scenario.teams[RED] and (league.latest or league.pool or league.sides != "one"):
        raise RondoError("training.league needs opponents, and teams has no red robots; set its latest and pool to 0")
    if league.sides == "one" and league.latest + league.pool and not scenario.task.sides_alike:
        raise RondoError(
            f"in {scenario.game.name} a team cannot play itself: training.league.latest and pool need "
            "training.league.sides to be parallel or alternate"
        )
    if league.sides == "one" and league.latest + league.pool and scenario.opponent_speed != 1:
        raise RondoError("a team that plays itself is as fast as itself: set opponent_speed to 1, or train both sides")
    as_blue = [by_shirt(scenario.kit(BLUE), shirt) for shirt in range(scenario.teams[RED])]
    if league.sides == "one" and league.latest + league.pool and scenario.robots(RED) != as_blue:
        raise RondoError("a team that plays itself has its own bodies: give bodies.red blue's, or train both sides")
    if scenario.task.sides_alike and "none" in league.opponents:
        raise RondoError("training.league.opponents: for soccer into an empty goal, give red 0 robots in teams")
    if len(set(settings.roles[: scenario.teams[scenario.side]])) < len(set(settings.roles)):
        raise RondoError(f"training.roles names more roles than the team's {scenario.teams[scenario.side]} robots fill")
