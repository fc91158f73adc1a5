"""What is particular to each game. It has a folder here, and a page in `templates/`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rondo_replay.analysis.timeline import TimelineEvent
from rondo_replay.drawing.topdown import TopDown
from rondo_replay.games import custom as own
from rondo_replay.games import pursuit, soccer, solo, tracking
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures
from rondo_replay.match.match import Match


@dataclass(frozen=True)
class GameReplay:
    match_figures: Callable[[Match], Figures]
    episode_figures: Callable[[Match, Episode], Figures]
    robot_figures: Callable[[Match], dict[str, Figures]]
    """By the robot's name. All three add to the figures that every game has."""
    remarks: Callable[[Figures], list[str]]
    """What follows the score in the summary, from the match's figures."""
    outcome: Callable[[Figures], str]
    """How an episode went, from its figures."""
    charts: Callable[[Match, list[Episode]], object]
    """The geometry that the game's page draws, given the episodes that it has room for."""
    page: str
    view: type[TopDown] | None
    """None if only humanoids play it, which are drawn in 3-D."""
    happenings: Callable[[Match], Iterable[TimelineEvent]] = lambda _: ()
    """What it adds to the timeline."""
    title: str | None = None
    headline: Callable[[Figures], str | None] | None = None
    """These two take the place of the teams and the score, in a game that has no opponent."""


def _solo(title: str, outcome: Callable[[Figures], str]) -> GameReplay:
    return GameReplay(
        match_figures=solo.statistics.match_figures,
        episode_figures=solo.statistics.episode_figures,
        robot_figures=solo.statistics.robot_figures,
        remarks=solo.summary.remarks,
        outcome=outcome,
        charts=solo.charts.charts,
        page="solo",
        view=None,
        title=title,
        headline=solo.summary.headline,
    )


_GAMES = {
    "pursuit": GameReplay(
        match_figures=pursuit.statistics.match_figures,
        episode_figures=pursuit.statistics.episode_figures,
        robot_figures=pursuit.statistics.robot_figures,
        remarks=pursuit.summary.remarks,
        outcome=pursuit.summary.outcome,
        charts=pursuit.charts.charts,
        page="pursuit",
        view=pursuit.view.ArenaView,
        happenings=pursuit.statistics.happenings,
    ),
    "soccer": GameReplay(
        match_figures=soccer.statistics.match_figures,
        episode_figures=soccer.statistics.episode_figures,
        robot_figures=soccer.statistics.robot_figures,
        remarks=soccer.summary.remarks,
        outcome=soccer.summary.outcome,
        charts=soccer.charts.charts,
        page="soccer",
        view=soccer.view.PitchView,
        happenings=soccer.statistics.happenings,
    ),
    "tracking": GameReplay(
        match_figures=tracking.statistics.match_figures,
        episode_figures=tracking.statistics.episode_figures,
        robot_figures=tracking.statistics.robot_figures,
        remarks=tracking.summary.remarks,
        outcome=tracking.summary.outcome,
        charts=tracking.charts.charts,
        page="tracking",
        view=tracking.view.TrackingView,
    ),
    "walk": _solo("Walking", solo.summary.walk_outcome),
    "getup": _solo("Getting up", solo.summary.getup_outcome),
}
_OWN = GameReplay(
    match_figures=own.statistics.match_figures,
    episode_figures=own.statistics.episode_figures,
    robot_figures=own.statistics.robot_figures,
    remarks=own.summary.remarks,
    outcome=own.summary.outcome,
    charts=own.charts.charts,
    page="own",
    view=own.view.CustomView,
    headline=own.summary.headline,
)


def game_named(name: str) -> GameReplay:
    return _GAMES.get(name, _OWN)
