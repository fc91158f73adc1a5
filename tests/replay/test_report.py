import numpy as np
import pytest

from rondo_core.arena import Arena, Movable
from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.games.registry import GAMES
from rondo_core.log.format import Entrant
from rondo_core.log.writer import LogWriter
from rondo_replay import games
from tests.replay.outputs import Page, points


def test_the_page_has_the_figures_and_needs_nothing_else(chase):
    robots = [each.model_copy(update={"policy_sha256": "ab" * 32}) for each in chase.info().robots]
    page = Page(chase.write(robots=robots, recipe={"opponent_speed": 1.5}))
    row = page.texts.index("0.8 m")
    assert page.texts[row - 3 : row + 3] == ["blue1", "1", "1", "0.8 m", "0.20 m/s", "50%"]
    for expected in ("Drawn 1–1", "by blue1 in 2.0 s", "2 × odom is stale", "ab" * 32, "opponent_speed: 1.5"):
        assert expected in " ".join(page.texts)
    assert not any({"src", "href"} & set(attributes) for _, attributes in page.elements)


def test_charts_are_to_scale(chase):
    page = Page(chase.write(episodes=1))
    floor, plot = (np.array([each["width"], each["height"]], float) for each in page.find("rect", "floor"))
    route = (points(page.find("path")[0]) / floor - 0.5) * [4, -4]
    np.testing.assert_allclose(route[[0, -1]], [[-0.2, 0.5], [0.2, 0.5]], atol=0.005)
    assert "2 m" in page.texts
    distance = (1 - points(page.find("path", "nearest")[0])[:, 1] / plot[1]) * 2
    assert distance == pytest.approx(np.linspace(0.7, 0.3, len(distance)), abs=0.005)


@pytest.mark.parametrize("skill", [False, True])
def test_a_labs_objects_are_on_the_maps(chase, skill):
    """The crate slides from (0.5, 1) to (1.5, 1), and turns by 45°. A skill's map is the 2 m square about all."""
    game = CustomRules(name="push", code="push.py:Push", is_skill=skill)
    arena = Arena(size=(4, 4), obstacles=0, objects=[Movable(name="crate"), Movable(name="lost", shape="ball")])
    info = chase.info(game=game, arena=arena, robots=[Entrant(name="blue1", team=0, radius=0.1)])
    with LogWriter(path := chase.folder / "push.mcap", info) as log:
        for step in range(11):
            log.pose("blue1", step * 10**8, 0.0, 0.0, 0.0)
            log.pose("crate", step * 10**8, 0.5 + step / 10, 1.0, step * np.pi / 40)
    page, (side, centre) = Page(path), (2, [0.75, 0.5]) if skill else (4, [0, 0])
    route, start, end = (
        (points({"d": page.find("path", kind)[0]["d"].rstrip("Z")}) / 200 - 0.5) * [side, -side] + centre
        for kind in ("box", "began", "ended-box")
    )
    np.testing.assert_allclose(route[[0, -1]], [[0.5, 1], [1.5, 1]])
    np.testing.assert_allclose(start, [[0.65, 1.15], [0.65, 0.85], [0.35, 0.85], [0.35, 1.15]], atol=0.002)
    np.testing.assert_allclose(end, [[1.5, 1.212], [1.712, 1], [1.5, 0.788], [1.288, 1]], atol=0.002)
    assert not page.find("path", "ended-ball") and not page.find("g", "heat ball")
    assert len(page.find("g", "heat box")) == (0 if skill else 1)


def test_names_stay_text(chase):
    names = ("<script>alert(1)</script>", '"><img src=x>', "{{ 7 * 7 }} & é")
    page = Page(chase.write("<i>.mcap", episodes=11, names=names, recipe={"note": "</pre><iframe>"}))
    assert set(names) <= set(page.texts)
    assert not {"script", "img", "iframe", "i"} & {tag for tag, _ in page.elements}


def test_fifty_episodes_are_all_listed_and_ten_drawn(chase):
    page = Page(chase.write(episodes=50, deciding=[]))
    assert (len(page.find("li")), len(page.find("figure"))) == (50, 10)


def test_a_thousand_a_side(chase, tmp_path):
    robots = [Entrant(name=f"robot{number}", team=number % 2, radius=0.1) for number in range(2000)]
    with LogWriter(path := tmp_path / "crowd.mcap", chase.info(robots=robots)) as log:
        for robot, (x, y) in zip(robots, np.random.default_rng(0).uniform(-2, 2, (2000, 2)), strict=True):
            log.pose(robot.name, 0, x, y, 0.0)
    page = Page(path)
    assert len(page.find("tr")) == 3 + 2, "a row for each team, and one for the episode"
    assert page.size < 50_000


def test_only_a_labs_own_game_may_be_missing_from_the_table(chase, monkeypatch):
    assert games.GAMES.keys() == GAMES.keys()
    assert games.replay_class(CustomRules(name="hill", code="hill.py:Hill")) is games.CustomReplay
    monkeypatch.delitem(games.GAMES, "pursuit")
    with pytest.raises(RondoError, match="the game 'pursuit' has no replay"):
        Page(chase.write())
