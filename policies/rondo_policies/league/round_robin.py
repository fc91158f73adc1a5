"""A round robin: everyone plays everyone that they can."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from itertools import combinations, product
from typing import Any

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED, TEAM_NAMES
from rondo_policies.league.ratings import Results
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import Side, require_fit
from rondo_sim.run.evaluation import evaluate


@dataclass(frozen=True)
class Standings:
    rows: list[str]
    columns: list[str]
    """The same as `rows` where the sides are alike. Else rows played blue, and columns red."""
    results: Results
    diverged_episodes: int = 0
    """They are in no result."""

    def record(self, player: str, opponent: str) -> list[int] | None:
        """Wins, draws and losses, if they met."""
        pairs = self.results.pairs
        if (opponent, player) in pairs:
            return pairs[opponent, player][::-1]
        return pairs.get((player, opponent))

    def payoff(self) -> list[list[float | None]]:
        """For each row against each column, its win rate less its loss rate."""
        records = [[self.record(row, column) for column in self.columns] for row in self.rows]
        return [[round((r[0] - r[2]) / sum(r), 4) if r else None for r in line] for line in records]

    def as_json(self) -> dict[str, Any]:
        """`table` comes best first."""
        names, table = [*dict.fromkeys(self.rows + self.columns)], []
        for name, rating in sorted(self.results.ratings().items(), key=lambda item: -item[1].elo):
            records = [record for other in names if (record := self.record(name, other))]
            table.append({"player": name, **_counts([*map(sum, zip(*records, strict=True))]), **asdict(rating)})
        matches = [{"player": a, "opponent": b, **_counts(counts)} for (a, b), counts in self.results.pairs.items()]
        payoff = {"rows": self.rows, "columns": self.columns, "payoff": self.payoff()}
        return {"table": table, "matches": matches, **payoff, "diverged_episodes": self.diverged_episodes}


class RoundRobin:
    """Where the sides differ, everyone who can play blue meets everyone who can play red. `scripted` fills in for a
    side that nobody can play.

    To a camera alike sides still look different, so there a pair changes sides at half time, if both can.
    """

    def __init__(self, scenario: Scenario, entrants: Mapping[str, Side]) -> None:
        self._scenario = scenario.model_copy(update={"team": "blue"})
        if not scenario.teams[RED]:
            raise RondoError("teams: a league needs red robots")
        if scenario.task.sides_alike and "none" in entrants.values():
            raise RondoError("`none` cannot play in a soccer league; `rondo eval --opponent none` has the empty goal")
        env = None
        for side in entrants.values():
            if not isinstance(side, str):
                own = _through_its_camera(self._scenario, side)
                env = env if env and env.scenario == own else Environment(own, 1, 0, Compute(), rewarded=False)
                team = next((team for team in (BLUE, RED) if _plays(side, team, scenario)), None)
                require_fit(side.path, side.spec, env, TEAM_NAMES.index(side.spec.team) if team is None else team)
        self._alike = scenario.model_copy(update={"camera": None}).symmetric
        if self._alike:
            self._blues = self._reds = dict(entrants)
            if not any(self._line_ups(*pair) for pair in combinations(entrants, 2)):
                self._blues = self._reds = {"scripted": "scripted", **entrants}
            self.pairs = [pair for pair in combinations(self._blues, 2) if self._line_ups(*pair)]
        else:
            self._blues, self._reds = (_able(entrants, team, scenario) for team in (BLUE, RED))
            self.pairs = list(product(self._blues, self._reds))
        if not self.pairs:
            raise RondoError("a league needs two players; name a policy as well")

    def play(self, episodes: int, seed: int, compute: Compute, on_progress: Callable[[int], object]) -> Standings:
        """Every pair plays the same worlds."""
        results, diverged = Results(), 0
        for first, second in self.pairs:
            line_ups = self._line_ups(first, second)[:episodes]
            for half, (blue, red) in enumerate(line_ups):
                sides, count = (self._blues[blue], self._reds[red]), len(range(half, episodes, len(line_ups)))
                scenario = _through_its_camera(self._scenario, sides[0])
                scores = evaluate(scenario, *sides, count, seed, compute, on_progress)
                for result, rate in ((1, scores.win_rate), (0, scores.draw_rate), (-1, scores.loss_rate)):
                    results.add(first, second, result if blue == first else -result, round(rate * scores.episodes))
                diverged += scores.diverged_episodes
        return Standings(list(self._blues), list(self._reds), results, diverged)

    def _line_ups(self, first: str, second: str) -> list[tuple[str, str]]:
        """As blue and red."""
        scenario = self._scenario
        if not (self._alike and scenario.camera):
            return [(first, second)]
        both = (first, second), (second, first)
        return [pair for pair in both if all(_plays(self._blues[pair[team]], team, scenario) for team in (BLUE, RED))]


def _through_its_camera(scenario: Scenario, blue: Side) -> Scenario:
    """Red's camera is its policy's own already."""
    if isinstance(blue, str) or not (scenario.camera and blue.spec.camera):
        return scenario
    own = {key: value for key, value in blue.spec.camera if key != "neck"}
    return scenario.model_copy(update={"camera": scenario.camera.model_copy(update=own)})


def _able(entrants: Mapping[str, Side], team: int, scenario: Scenario) -> dict[str, Side]:
    """One who can play both sides is two players, and is rated as such."""
    able = {name: side for name, side in entrants.items() if _plays(side, team, scenario)} or {"scripted": "scripted"}
    return {name + f" {TEAM_NAMES[team]}" * _plays(side, 1 - team, scenario): side for name, side in able.items()}


def _plays(side: Side, team: int, scenario: Scenario) -> bool:
    if isinstance(side, str):
        return True
    bodies = [side.spec.for_shirt(shirt).robot == robot.name for shirt, robot in enumerate(scenario.robots(team))]
    return side.spec.can_play(TEAM_NAMES[team]) and all(bodies)


def _counts(record: list[int]) -> dict[str, int]:
    return dict(zip(("wins", "draws", "losses"), record, strict=True))
