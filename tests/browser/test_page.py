import io
import json

import numpy as np
import pytest
from PIL import Image

from rondo_core.controller import Decision
from rondo_core.log.format import Entrant, Event
from rondo_core.log.writer import LogWriter


def rows(page, section):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"#{section} tr").all()[1:]]


def test_the_page_shows_the_figures_of_the_json(show, chase):
    page, output = show(chase.write())
    result = json.loads(output)
    assert page.locator("h1").inner_text() == "Drawn 1–1"
    assert rows(page, "control") == [
        ["blue1", "10.0 Hz", "0", "–", "0", "none"],
        ["blue2", "10.0 Hz", "0", "–", "6", "2 × odom is stale"],
    ]
    assert [row[3] for row in rows(page, "pressure")] == [f"{each['encirclement']:.0%}" for each in result["episodes"]]
    events = page.locator(".events dd")
    assert not events.first.is_visible()
    page.get_by_text(f"{len(result['events'])} events").click()
    assert events.nth(2).inner_text() == "capture, blue1: of red1"


def test_the_timeline_is_to_scale(show, kickabout):
    page, _ = show(kickabout.write())
    first, *_, last = (span.bounding_box() for span in page.locator("#timeline .span").all())
    boxes = [goal.bounding_box() for goal in page.locator("#timeline .decisive").all()]
    shares = [(box["x"] + box["width"] / 2 - first["x"]) / (last["x"] + last["width"] - first["x"]) for box in boxes]
    assert shares == pytest.approx([1 / 4.2, 1], abs=0.005)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_heat_map_is_hot_where_the_robot_stood(show, chase, scheme):
    page, _ = show(chase.write(), color_scheme=scheme)
    picture = page.locator("#heat .cards > div", has_text="red1").locator(".ground").screenshot()
    red, green, _ = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), float).T
    x, y = np.argwhere(red - green > 80).mean(0) / red.shape
    assert (4 * x - 2, 2 - 4 * y) == pytest.approx((0.5, 0.5), abs=0.1)


def test_a_fall_and_the_time_to_get_up_are_shown(show, tumbles):
    page, _ = show(tumbles.write(seconds=3, down=[(0.5, 1.5)]))
    assert {"0.5 s: fall, blue1", "1.5 s: get-up, blue1: after 1.0 s"} <= set(page.locator("title").all_text_contents())
    assert page.get_by_role("cell", name="1.0 s").count() == 1


def test_perception_is_shown(show, kickabout, tmp_path):
    """The robot faces the ball, but turns its back on it for the second of four seconds."""
    robots = [Entrant(name="blue1", team=0, radius=0.1, model="turtlebot3")]
    with LogWriter(path := tmp_path / "look.mcap", kickabout.info(robots=robots)) as log:
        for step in range(41):
            log.pose("blue1", step * 10**8, 0.0, 0.0, 3.0 if 10 <= step < 20 else 0.1)
            log.pose("ball", step * 10**8, 1.0, 0.0, 0.0)
            log.decision("blue1", step * 10**8, Decision({"image": np.zeros((30, 40, 3), np.uint8)}, np.zeros(2), step))
    page, output = show(path)
    assert rows(page, "perception")[0][:5] == ["blue1", "75%", "1", "1", "1.0 s"]
    assert json.loads(output)["perception"][0]["in_view_share"] == 0.75
    assert page.locator("#perception .look").count() == 2


def test_names_stay_text(show, chase):
    names = ("<script>alert(1)</script>", '"></title><img src=x onerror=alert(1)>', "</svg><b>{{ 7 * 7 }} & é")
    page, _ = show(chase.write("<i>.mcap", names=names))
    assert set(names) <= set(page.locator("td").all_inner_texts()) & set(page.locator("#heat p").all_inner_texts())
    assert page.locator("script, img, i").count() == 0


@pytest.mark.parametrize("game", ["chase", "kickabout", "tumbles"])
def test_it_fits_a_phone(request, show, game):
    page, _ = show(request.getfixturevalue(game).write("a" * 200 + ".mcap"), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_thousand_a_side_stay_a_short_page(show, chase, tmp_path):
    robots = [Entrant(name=f"robot{number}", team=number % 2, radius=0.01) for number in range(2000)]
    poses = np.hstack([np.random.default_rng(0).uniform(-2, 2, (2000, 2)), np.tile([0, 1, 0, 0, 0], (2000, 1))])
    with LogWriter(path := tmp_path / "swarm.mcap", chase.info(robots=robots)) as log:
        for step in range(20):
            log.poses("robots", step * 10**8, poses)
            for number in range(100 * step, 100 * step + 100, 2):
                log.event(step * 10**8, Event(kind="capture", robots=(f"robot{number}", f"robot{number + 1}")))
    page, _ = show(path)
    assert page.locator("#heat svg").count() == 2
    assert page.evaluate("document.documentElement.scrollHeight") < 2500
    assert page.locator("*").count() < 2000
