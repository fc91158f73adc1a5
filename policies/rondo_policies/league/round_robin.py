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
    side that nobody can play."""

    def __init__(self, scenario: Scenario, entrants: Mapping[str, Side]) -> None:
        self._scenario = scenario.model_copy(update={"team": "blue"})
        if not scenario.teams[RED]:
            raise RondoError("teams: a league needs red robots")
        if scenario.task.sides_alike and "none" in entrants.values():
            raise RondoError("`none` cannot play in a soccer league; `rondo eval --opponent none` has the empty goal")
        env = Environment(self._scenario, 1, 0, Compute(), rewarded=False)
        for side in entrants.values():
            if not isinstance(side, str):
                team = next((team for team in (BLUE, RED) if _plays(side, team, scenario)), None)
                require_fit(side.path, side.spec, env, TEAM_NAMES.index(side.spec.team) if team is None else team)
        if scenario.symmetric:
            self._blues = self._reds = {"scripted": "scripted", **entrants} if len(entrants) == 1 else dict(entrants)
            self.pairs = list(combinations(self._blues, 2))
        else:
            self._blues, self._reds = (_able(entrants, team, scenario) for team in (BLUE, RED))
            self.pairs = list(product(self._blues, self._reds))
        if not self.pairs:
            raise RondoError("a league needs two players; name a policy as well")

    def play(self, episodes: int, seed: int, compute: Compute, on_progress: Callable[[int], object]) -> Standings:
        """Every pair plays the same worlds."""
        results, diverged = Results(), 0
        for blue, red in self.pairs:
            scores = evaluate(self._scenario, self._blues[blue], self._reds[red], episodes, seed, compute, on_progress)
            for result, rate in ((1, scores.win_rate), (0, scores.draw_rate), (-1, scores.loss_rate)):
                results.add(blue, red, result, round(rate * scores.episodes))
            diverged += scores.diverged_episodes
        return Standings(list(self._blues), list(self._reds), results, diverged)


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
