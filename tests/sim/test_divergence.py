"""An episode whose physics blows up says nothing of either side."""

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.log.reader import read_log
from rondo_policies.league.round_robin import RoundRobin
from rondo_sim.backends import Compute
from rondo_sim.env.scenario import Scenario
from rondo_sim.run.evaluation import evaluate, wilson_interval
from rondo_sim.run.match import play
from rondo_sim.world.simulation import Simulation

CHASE = Scenario.model_validate({"game": {"seconds": 0.5}, "arena": {"size": (9, 9)}})
"""Too short for a capture."""


@pytest.fixture
def blow_up(monkeypatch):
    def in_worlds(worlds, at=2):
        step = Simulation.step

        def failing(self, *arguments, **keywords):
            step(self, *arguments, **keywords)
            self.taken = getattr(self, "taken", 0) + 1
            if self.taken == at:
                self.backend.qpos[worlds] = torch.nan

        monkeypatch.setattr(Simulation, "step", failing)

    return in_worlds


def test_it_is_counted_apart_and_is_in_no_figure(blow_up, caplog):
    blow_up([0, 3])
    scores = evaluate(CHASE, "none", "none", 5, 0, Compute())
    assert (scores.episodes, scores.diverged_episodes) == (3, 2)
    assert (scores.win_rate, scores.draw_rate, scores.loss_rate, scores.mean_seconds) == (0, 0, 1, 0.5)
    assert scores.win_rate_ci95 == wilson_interval(0, 3) and "2 of 5 episodes" in caplog.text


def test_a_games_own_figures_leave_it_out(blow_up):
    tracking = Scenario.model_validate({"game": {"name": "tracking", "seconds": 2}})

    def figure():
        return evaluate(tracking, "none", "none", 2, 0, Compute()).figures["tracked_fraction"]

    def only(world):
        blow_up([1 - world], at=4)
        return figure()

    both = figure()
    with pytest.MonkeyPatch.context() as undone:
        undone.setattr(Simulation, "step", Simulation.step)
        first = only(0)
    assert (first + only(1)) / 2 == pytest.approx(both, abs=1e-3)


def test_with_no_sound_episode_there_is_no_score(blow_up):
    blow_up([0, 1])
    with pytest.raises(RondoError, match="diverged in all 2 episodes"):
        evaluate(CHASE, "none", "none", 2, 0, Compute())


def test_a_league_has_no_draw_for_it(blow_up):
    blow_up([1])
    report = RoundRobin(CHASE, {"none": "none"}).play(4, 0, Compute(), lambda _: None).as_json()
    [match] = report["matches"]
    assert (match["wins"], match["draws"], match["losses"], report["diverged_episodes"]) == (0, 0, 3, 1)


@pytest.mark.parametrize(("at", "winners"), [(2, [None, "red", None]), (6, ["red", None]), (10, ["red", None])])
def test_a_match_ends_it_with_no_winner(blow_up, tmp_path, caplog, at, winners):
    """The sixth step is the one between two episodes, and the tenth is the match's last."""
    blow_up([0], at)
    endings = play(CHASE, "none", "none", 1, 0, Compute(), tmp_path / "a.mcap")
    logged = [event for _, event in read_log(tmp_path / "a.mcap").events if event.kind == "end"]
    assert [event.winner for event in endings] == winners and logged == endings
    assert ("diverged" in caplog.text) == (at != 6)
