import mujoco
import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from rondo_assets import ROBOTS
from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.games.soccer import SoccerRules
from rondo_core.games.tracking import TrackingRules
from rondo_core.log.format import Entrant, Event
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.perception.dataset import recollections
from rondo_replay.perception.gaze import gaze_figures, watches
from rondo_replay.perception.probes import held_out_guesses, probe
from tests.replay.test_verification import integrator

FRAME = {"image": np.zeros((30, 40, 3), np.uint8)}
NECK = ("head_pan", "head_tilt")


@pytest.fixture
def film(kickabout):
    """Log one episode at 10 Hz, with a tiny ball. `scene` gives each step's poses, and perhaps the neck's angles."""

    def write(scene, steps, model="turtlebot3", **info):
        joints = NECK if model == "op3" else ()
        robots = [Entrant(name=n, team=t, radius=0.12, model=model, joints=joints) for t, n in enumerate(["me", "it"])]
        info = kickabout.info(robots=robots, game=SoccerRules(ball_radius=0.01), **info)
        with LogWriter(path := kickabout.folder / "film.mcap", info) as log:
            log.event(0, Event(kind="start"))
            for step in range(steps + 1):
                time, poses = step * 10**8, {"me": (0, 0, 0), "it": (-1.9, -1.9, 0)} | scene(step)
                if joints:
                    log.joints("me", time, NECK, poses.pop("neck"))
                attitude = poses.pop("attitude", {})
                for body, pose in poses.items():
                    log.pose(body, time, *pose, **attitude if body == "me" else {})
                log.decision("me", time, Decision(FRAME, np.zeros(2), step))
        return load_match([path])

    return write


@pytest.mark.parametrize(("fx", "steps_in_view"), [(None, 11), (185.0, 19)])
def test_a_robot_that_spins_sees_the_ball_for_the_width_of_its_lens(film, fx, steps_in_view):
    """At 6° a step. A Burger's lens is 62° across, and the recipe's 120°."""
    lens = fx and {"width": 640, "height": 480, "fx": fx, "fy": fx, "cx": 319.5, "cy": 239.5}
    recipe = {"camera": {"lens": lens, "pitch": 0}}
    match = film(lambda step: {"me": (0, 0, np.radians(6 * step + 180)), "ball": (1.5, 0, 0)}, 180, recipe=recipe)
    [gaze] = gaze_figures(match)
    assert (gaze.robot, gaze.subject, gaze.frames, gaze.losses, gaze.found) == ("me", "ball", 180, 3, 2)
    assert gaze.in_view_share == pytest.approx(steps_in_view / 60, abs=1e-3) == gaze.ahead_share
    assert gaze.median_seconds_to_find == pytest.approx((60 - steps_in_view) / 10)
    assert gaze.gaze_correlation is None and gaze.median_gaze_error == pytest.approx(90)


def test_a_robot_in_the_way_hides_the_ball_and_a_blink_is_no_loss(film):
    hidden = [*range(10, 20), 30]
    match = film(lambda step: {"ball": (1, 0, 0), "it": (0.5, 0.3 * (step not in hidden), 0)}, 40)
    [gaze] = gaze_figures(match)
    assert (gaze.in_view_share, gaze.losses, gaze.longest_seconds_to_find) == (29 / 40, 1, 1.0)


def test_a_head_that_follows_the_ball(film):
    def scene(step):
        bearing = np.sin(step / 10)
        return {"ball": (1.5 * np.cos(bearing), 1.5 * np.sin(bearing), 0), "neck": (bearing - 0.1, -0.2)}

    [gaze] = gaze_figures(film(scene, 63, "op3"))
    assert (gaze.in_view_share, gaze.gaze_correlation) == (1, 1) and gaze.ahead_share < 0.4
    assert gaze.median_gaze_error == pytest.approx(np.degrees(0.1), abs=0.01)
    assert all(abs(each.median_gaze + 5.7 - each.bearing) < 7.5 for each in gaze.sectors if each.share)


def test_what_a_leaning_humanoid_sees_is_what_mujocos_camera_frames(film):
    model, rng = mujoco.MjModel.from_xml_path(str(ROBOTS / "op3.xml")), np.random.default_rng(0)
    data, margins = mujoco.MjData(model), []

    def scene(step):
        data.qpos[:7] = 0, 0, 0.25, *(turn := [1, *rng.normal(0, 0.15, 3)]) / np.linalg.norm(turn)
        data.joint(NECK[0]).qpos, data.joint(NECK[1]).qpos = neck = rng.normal([0, -0.3], 0.3)
        mujoco.mj_forward(model, data)
        ball = np.array([*rng.uniform([0.7, -0.7], [1.5, 0.7]), 0.01])
        right, up, back = (ball - data.cam_xpos[0]) @ data.cam_xmat[0].reshape(3, 3)
        margins.append(-back * np.tan(np.radians(model.cam_fovy[0] / 2)) - max(abs(right) * 3 / 4, abs(up)))
        return {"ball": (*ball[:2], 0), "neck": neck, "attitude": {"z": 0.25, "orientation": data.qpos[3:7].copy()}}

    match = film(scene, 100, "op3")
    [watch], margin = watches(match, match.info.robots[0]), np.array(margins[:100])
    clear = abs(margin) > 0.015
    assert 0.2 < watch.seen.mean() < 0.8 and (watch.seen == (margin > 0))[clear].all()


def test_no_figures_without_a_known_camera_or_the_balls_poses(film):
    assert gaze_figures(film(lambda step: {"ball": (1, 0, 0)}, 5, "homemade")) == []
    assert gaze_figures(film(lambda step: {}, 5)) == []


@pytest.fixture
def wander(chase):
    """A robot whose odometry adds up to its place, and an evader that stands somewhere else in each match."""

    def write(seed, **info):
        rng, turns = np.random.default_rng(seed), np.arange(301)[:, None] / 10
        places = np.sin(turns * rng.uniform(0.5, 1, 2)) * rng.choice([-1, 1], 2)
        evader, path = 1.5 * np.array([np.cos(2 * seed), np.sin(2 * seed)]), chase.folder / f"{seed}.mcap"
        with LogWriter(path, chase.info(("blue1", "red1"), **info)) as log:
            log.event(0, Event(kind="start"))
            for step, (place, move) in enumerate(zip(places, np.diff(places, axis=0, prepend=0), strict=True)):
                log.pose("blue1", step * 10**8, *place, 0.0)
                log.pose("red1", step * 10**8, *evader, 0.0)
                readings = {"odometry": move, "opponents": np.array([[*evader - place, 0, 0, 1]]) * (step < 100)}
                log.decision("blue1", step * 10**8, Decision(readings, np.zeros(2), step))
        return load_match([path])

    return write


def test_probes_find_what_the_memory_holds_and_not_what_it_lacks(wander, tmp_path):
    probes = probe([wander(0), wander(1)], integrator(tmp_path / "policy.onnx", 1.0))
    own, seen, unseen = probes.scores
    assert (probes.held_out, own.subject, own.condition, own.samples) == ("matches", "robot", "all", 300)
    assert own.linear < 0.02 and own.network < 0.2 and min(own.glance, own.mean_position) > 0.7
    assert [(each.condition, each.samples) for each in (seen, unseen)] == [("seen", 100), ("unseen", 200)]
    # Within one match the evader's place would follow exactly from the robot's, so any leak would show.
    assert unseen.linear > 2 and unseen.last_seen == 0 and seen.last_seen is None


def test_a_labs_game_is_probed_and_tracking_is_not(wander, tmp_path):
    policy, game = integrator(tmp_path / "policy.onnx", 1.0), CustomRules(name="tag", code="tag.py:Tag")
    policy.spec = policy.spec.model_copy(update={"game": game})
    [found] = recollections(wander(0, game=game), policy)
    own, opponent = found.truths["robot"], found.truths["opponent"]
    np.testing.assert_allclose(own.place + opponent.place, 1.5, atol=1e-6)
    assert opponent.seen.sum() == 50
    with pytest.raises(RondoError, match="is of tracking, for which there are no probes"):
        probe([wander(1, game=TrackingRules())], policy)


def test_a_sample_is_never_guessed_from_its_own_group():
    groups = np.repeat(np.arange(6), 5)
    guesses = held_out_guesses(KNeighborsRegressor(1), groups[:, None], groups + 0j, groups)
    assert abs(guesses - groups).min() >= 1


def test_probes_need_play_that_can_be_held_out(wander, tmp_path):
    policy, match = integrator(tmp_path / "policy.onnx", 1.0), wander(0)
    with pytest.raises(RondoError, match="hold the same play"):
        probe([match, match], policy)
    with pytest.raises(RondoError, match="too little to probe, in 1 episode"):
        probe([match], policy)
