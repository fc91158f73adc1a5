"""The picture in 3-D, against OpenCV's projection of shapes whose places are known."""

import shutil
from pathlib import Path

import cv2
import mujoco
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from rondo_core.arena import Arena, Movable
from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.games.pursuit import PursuitRules
from rondo_core.games.skills import KickRules, WalkRules
from rondo_core.log.format import Entrant, Event
from rondo_core.log.writer import LogWriter
from rondo_replay.drawing.broadcast.clip import Clip
from rondo_replay.drawing.broadcast.direction import Director
from rondo_replay.drawing.broadcast.football import rolled
from rondo_replay.drawing.broadcast.stage import Stage
from rondo_replay.drawing.camera import Camera
from rondo_replay.drawing.frames import Screen, match_frames
from rondo_replay.drawing.looks import Looks, missing_models
from rondo_replay.drawing.rays import RayCaster
from rondo_replay.games import game_of
from rondo_replay.match.match import load_match
from rondo_replay.match.specs import read_specs
from rondo_replay.match.track import Track
from rondo_replay.report.statistics import match_statistics
from rondo_replay.video.video import write_video
from tests.replay.outputs import decode

MECANUM = Path(__file__).parents[2] / "examples" / "mecanum"
BLUE, RED = np.array([[-1, 0, 1], [1, 0, -1]])


def pixels(camera, points):
    lens = np.array([[camera.focal, 0, camera.centre[0]], [0, camera.focal, camera.centre[1]], [0, 0, 1]])
    turn, shift = cv2.Rodrigues(camera.rotation)[0], -camera.rotation @ camera.position
    return cv2.projectPoints(np.array(points, float), turn, shift, lens, None)[0][:, 0]


def jersey(picture):
    red, _, blue = np.moveaxis(np.asarray(picture, int)[len(np.asarray(picture)) // 6 :], -1, 0)
    return (blue > 120) & (blue > 4 * red)


def still(match, frame=0):
    """A frame, and a function that gives its colour at a point of the arena."""
    film, shown = game_of(match).broadcast(Screen((480, 270), 25)), list(match_frames(match, 25, 0))[frame]
    picture, camera = np.asarray(film.draw(shown), int), film.camera(shown.episode, shown.number)
    return picture, lambda *point: picture[tuple(pixels(camera, [point])[0].round().astype(int)[::-1])]


def standing(chase, poses, events=(), name="still.mcap", **info):
    """A log of 0.2 s in which each body keeps its x, y and yaw. `events` are at 0.1 s."""
    with LogWriter(path := chase.folder / name, chase.info(**{"arena": Arena(obstacles=0)} | info)) as log:
        log.event(0, Event(kind="start"))
        for step in range(3):
            for body, pose in poses.items():
                log.pose(body, step * 10**8, *pose)
            for event in events if step == 1 else ():
                log.event(10**8, event)
    return path


def test_a_mesh_and_its_shadow_cover_what_their_corners_project_to():
    corners = np.array([[0, 0, 0.9], [0.4, 0, 0.3], [-0.3, 0.3, 0.4], [-0.2, -0.4, 0.2]])
    spec = mujoco.MjSpec()
    spec.add_mesh(name="wedge", uservert=corners.ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="wedge")
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], group=1)
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_kinematics(model, data)
    camera, sun = Camera((300, 300), np.array([0, 0.2, 0.3]), 0.3, 0.6, 4), np.array([0, -0.6, 0.8])
    caster = RayCaster(model, data, np.array([[0.0, 0, 0], [0, 0, 0]]))

    def cover(points):
        """The share of each pixel within their hull."""
        fine = np.zeros((2400, 2400), np.uint8)
        cv2.fillConvexPoly(fine, cv2.convexHull((8 * pixels(camera, points) + 3.5).round().astype(np.int32)), 255)
        return cv2.resize(fine, (300, 300), interpolation=cv2.INTER_AREA) / 255

    caster.draw_solids(picture := np.full((300, 300, 3), 255, np.uint8), camera, -np.eye(3)[2])
    drawn, wanted = 1 - picture[..., 0] / 255, cover(corners)
    edge = (wanted > 0) & (wanted < 1)
    assert abs(drawn - wanted)[~edge].max() < 0.3 and abs(drawn - wanted)[edge].mean() < 0.12, "edges are smooth"
    ground = caster.draw_ground(camera, sun, lambda _, size: np.full((*size, 3), 200, np.uint8))[..., 0]
    shadow = cover(corners - corners[:, 2:] * sun / sun[2]) > 0.5
    assert ground.max() == 200 and ((ground < 162) & shadow).sum() > 0.9 * ((ground < 162) | shadow).sum() > 1000


@pytest.mark.parametrize("name", [name for name, spec in sorted(read_specs().items()) if spec.model])
def test_each_shipped_robot_is_drawn_from_its_model_with_its_logged_joints(chase, name):
    spec = read_specs()[name]
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(spec.model)))
    angles = {joint: angle + 0.3 for joint, angle in spec.drive.stance.items()}
    height = spec.drive.stance_height or 0.2 * bool(spec.flight)
    data.qpos[:7] = 1, 2, height or data.qpos[2], np.cos(0.4), 0, 0, np.sin(0.4)
    for joint, angle in angles.items():
        data.joint(joint).qpos = angle
    mujoco.mj_kinematics(model, data)
    robot = Entrant(name="me", team=0, radius=spec.radius, model=name, joints=tuple(angles), holonomic=spec.holonomic)
    with LogWriter(
        path := chase.folder / "a.mcap", chase.info(game=WalkRules(), arena=Arena(obstacles=0), robots=[robot])
    ) as log:
        log.pose("me", 0, 1.0, 2.0, 0.8, z=height)
        log.joints("me", 0, list(angles), list(angles.values()))
    _, colour = still(load_match([path]))
    parts = np.flatnonzero((model.geom_group < 3) & (model.geom_size.max(1) > spec.radius / 10))
    seen = np.array([colour(*data.geom_xpos[part]) for part in parts])
    assert len(parts) > 3 and np.mean(seen @ [-1, 2, -1] > 70) < 0.1, "no grass is where a part should be"
    assert (seen @ BLUE).max() > 80


def test_a_labs_game_shows_its_objects_and_obstacles_and_a_stand_in(chase):
    crate = Movable(name="crate", size=(1, 0.1, 0.2))
    arena = Arena(obstacles=1, objects=[crate, Movable(name="ball", shape="ball", radius=0.2), Movable(name="lost")])
    poses = {"me": (-1, -1, 0), "crate": (0, 0, np.pi / 4), "ball": (1, -1, 0), "obstacle1": (1, 1, 0)}
    robots, game = [Entrant(name="me", team=0, radius=0.2, model="nao")], CustomRules(name="push", code="p.py:P")
    match = load_match([standing(chase, poses, game=game, arena=arena, robots=robots)])
    _, colour = still(match)
    floor = colour(-1, 1, 0)
    assert colour(0.3, 0.3, 0.2) @ RED > 80 > colour(0.3, -0.3, 0.2) @ RED, "the crate lies along a diagonal"
    assert max(colour(x, -1, 0.3).min() for x in (0.9, 1, 1.1)) > 200, "the ball has white panels"
    assert (colour(1, 1, 0.3) - floor).min() > 30 and colour(-1.05, -1, 0.16) @ BLUE > 150
    assert missing_models(match) == ["'nao' is drawn as a plain stand-in; name its spec with --spec"]


@pytest.mark.parametrize("lifts", [False, True])
def test_a_captured_evader_is_gone_if_the_rules_lift_it_out(chase, lifts):
    robots = [Entrant(name=name, team=team, radius=0.1, model="turtlebot3") for team, name in enumerate("ab")]
    game, capture = PursuitRules(remove_captured=lifts), Event(kind="capture", robots=("a", "b"))
    match = load_match([standing(chase, {"a": (-1, 0, 0), "b": (1, 0, 0)}, [capture], game=game, robots=robots)])
    before, after = (still(match, frame)[1](0.97, -0.07, 0.115) @ RED > 90 for frame in (0, -1))
    assert before and after != lifts


def test_a_labs_robot_is_found_from_its_log_and_the_user_has_the_last_word(chase, replay, tmp_path):
    home = shutil.copytree(MECANUM, tmp_path / "my lab")
    robots = [Entrant(name=name, team=team, radius=0.13, model="mecanum") for team, name in enumerate("ab")]

    def logged(spec, name="still.mcap"):
        recipe = {"robot": {"name": str(spec)}, "bodies": {"red": ["turtlebot3", 3]}}
        return standing(chase, {"a": (-1, 0, 0), "b": (1, 0, 0)}, name=name, robots=robots, recipe=recipe)

    match = load_match([logged(home / "mecanum.yaml")])
    assert match.specs["mecanum"].model == home / "mecanum.urdf" and not match.warnings + missing_models(match)
    picture, _ = still(match)
    assert (picture[40:, :240] @ BLUE > 150).sum() > 100 < (picture[40:, 240:] @ RED > 150).sum(), "teams differ"
    moved = load_match([logged(r"C:\elsewhere\mecanum.yaml", "my lab/moved.mcap")])
    assert moved.specs["mecanum"].spec == home / "mecanum.yaml"
    named = load_match([logged(home / "mecanum.yaml")], specs=read_specs([MECANUM / "mecanum.yaml"]))
    assert named.specs["mecanum"].spec == MECANUM / "mecanum.yaml"

    lost = logged(tmp_path / "gone" / "old.yaml")
    assert "old.yaml is not there" in replay(lost)[2] and not replay(lost, "--spec", home / "mecanum.yaml")[2]
    (home / "bare.yaml").write_text((home / "mecanum.yaml").read_text().replace("mecanum.urdf", "gone.urdf"))
    code, _, warnings = replay(logged(home / "bare.yaml"), "--video", tmp_path / "bare.gif")
    assert code == 0 and "drawn as a plain stand-in" in warnings and "gone.urdf" in warnings


def test_a_skill_shows_its_ball(chase):
    robots = [Entrant(name="me", team=0, radius=0.12, model="op3")]
    log = standing(chase, {"me": (0, 0, 0), "ball": (0.6, 0.1, 0)}, game=KickRules(), robots=robots)
    _, colour = still(load_match([log]))
    assert max(colour(x, 0.1, 0.1).min() for x in (0.57, 0.6, 0.63)) > 200


def test_terrain_is_drawn_as_it_is_simulated_and_falls_are_judged_from_it(chase):
    """The second tile's ridge is 1.25 m from its middle at x = 3, y = -3, and 0.5 m high. The other row is flat."""
    terrain = {"kinds": ["slopes", "flat"], "levels": 2, "slope": np.arctan(0.4), "cell": 0.05}
    robots = [Entrant(name="me", team=0, radius=0.35, model="go2")]
    info = chase.info(game=WalkRules(), arena=Arena(obstacles=0), robots=robots, recipe={"terrain": terrain})
    with LogWriter(path := chase.folder / "hill.mcap", info) as log:
        for step, height in enumerate((0.82, 0.82, 0.6)):
            log.pose("me", step * 10**8, 4.75, -3.0, 0.0, z=height)
    match = load_match([path])
    assert match.ground(np.array([4.75 - 3j, 4.75 + 3j, -4.75 - 3j, 99j])) == pytest.approx([0.5, 0, 0.25, 0])
    assert match_statistics(match)["robots"][0]["falls"] == 1, "its belly is near the ground"
    looks, seen = Looks(match, robots[0]), []
    (stage := Stage(match, [looks], [], {})).pose(Clip(match, match.episodes[0], 25, [looks.rest], {}), 0, [])

    def floor(places, size):
        seen.append(cv2.resize(places, size))
        return np.zeros((*size, 3), np.uint8)

    stage.caster.draw_ground(camera := Camera((200, 200), np.array([4.75, -3, 0.5]), 1.5, 0.8, 5), np.eye(3)[2], floor)
    slopes = np.array([(5.35, -2.8, 0.26), (4.25, -3.3, 0.3)])
    columns, rows = pixels(camera, slopes).round().astype(int).T
    np.testing.assert_allclose(seen[0][rows, columns], slopes[:, :2], atol=0.02)
    assert still(match)[1](4.75, -3, 0.88) @ BLUE > 80


def test_the_camera_is_chosen_by_a_flag_or_by_the_robots(chase, tumbles, replay, tmp_path):
    def size(model, *flags):
        robots = [Entrant(name=name, team=team, radius=0.1, model=model) for team, name in enumerate("ab")]
        replay(standing(chase, {"a": (-1, 0, 0), "b": (1, 0, 0)}, robots=robots), "--video", tmp_path / "a.gif", *flags)
        with Image.open(tmp_path / "a.gif") as clip:
            return clip.size

    assert size("turtlebot3") == size("unicycle", "--camera", "3d") == (640, 360)
    assert size("turtlebot3", "--camera", "overhead") == size("unicycle") != (640, 360)
    with pytest.raises(RondoError, match="no arena to see from above"):
        replay(tumbles.write(game=WalkRules()), "--video", tmp_path / "a.gif", "--camera", "overhead")
    with pytest.raises(RondoError, match="add --video"):
        replay(tumbles.write(), "--camera", "3d")


def test_the_pitch_the_ball_and_the_teams_are_in_their_places(tumbles):
    match = load_match([tumbles.write(seconds=0.2)])
    film = game_of(match).broadcast(Screen((480, 270), 25))
    picture, camera = np.asarray(film.draw(next(match_frames(match, 25, 0))), int), film.camera(1, 0)
    places = [(-0.5, 0, 0.33), (0.6, 0.3, 0.33), (0, -0.3, 0), (-0.15, -0.3, 0), (0.3, 0, 0.07)]
    blue, red, line, grass, ball = pixels(camera, places).round().astype(int)
    assert blue[0] < ball[0] < red[0], "blue attacks to the right"

    def near(pixel, reach):
        return picture[pixel[1] - reach : pixel[1] + reach + 1, pixel[0] - reach : pixel[0] + reach + 1].reshape(-1, 3)

    assert (near(blue, 8) @ [-1, 0, 1]).max() > 100 < (near(red, 8) @ [1, 0, -1]).max()
    assert near(line, 0).min() > 200 and near(grass, 0)[0] @ [-1, 1, 0] > 50
    assert np.ptp(near(ball, 6), axis=1).max() < 25, "no grass shows through the ball"


def test_the_camera_glides_and_keeps_the_play_in_view():
    time = np.arange(250) / 25
    ball = np.interp(time, [0, 3, 4, 8, 9], [-2 - 1.5j, -1.5 - 1j, 0.5 + 1.5j, 1.5 + 1j, 2.6])
    chaser = np.interp(time, [0, 3, 8, 10], [-2.3 - 1.5j, -1.7 - 1.1j, 1.3 + 1j, 1.8 + 0.5j])
    shots = Director(0.5, 0.25, 16 / 9, 25).follow_play(ball, np.array([chaser, np.full(250, np.nan)]), 2.5)
    cameras = [
        Camera((160, 90), *shot[:2], shots.pitch, shot[2])
        for shot in zip(shots.target, shots.bearing, shots.distance, strict=True)
    ]
    for camera, one, other in zip(cameras, ball, chaser, strict=True):
        seen = pixels(camera, [(one.real, one.imag, 0), (other.real, other.imag, 0), (other.real, other.imag, 0.5)])
        assert ((seen > 0) & (seen < (160, 90))).all()
    assert np.ptp(pixels(cameras[0], [(-2.3, -1.5, 0), (-2.3, -1.5, 0.5)])[:, 1]) > 25, "close enough to see steps"
    assert abs(np.diff([camera.position for camera in cameras], 2, axis=0)).max() * 25**2 < 3, "in m/s²"


def test_a_ball_rolls_forwards_and_turns_take_the_short_way():
    turn = Rotation.from_quat(rolled(np.linspace(0, 0.1j * np.pi / 2, 9), 0.1)[-1], scalar_first=True)
    np.testing.assert_allclose(turn.apply([0, 0, 1]), [0, 1, 0], atol=1e-9)
    track = Track.from_rows(
        np.array([[0, 0, 0, 0, 0.1, 1, 0, 0, 0], [1, 0, 0, 0, 0.3, -np.cos(0.4), -np.sin(0.4), 0, 0]])
    )
    np.testing.assert_allclose(track.attitude_at(np.array([0.5])), [[0.2, np.cos(0.2), np.sin(0.2), 0, 0]])


def test_videos_show_a_fall_and_poses_without_height(tumbles, tmp_path):
    walk = tumbles.write(game=WalkRules(), seconds=0.2, down=[(0.1, 1)], winner=None)
    write_video(load_match([walk]), tmp_path / "walk.mp4")
    first, *_, last = decode(tmp_path / "walk.mp4")
    assert first.shape == (540, 960, 3)
    assert np.nonzero(jersey(last))[0].mean() > np.nonzero(jersey(first))[0].mean() + 80

    rows = []
    for flat in (False, True):
        write_video(load_match([tumbles.write(seconds=0.1, flat=flat, winner=None)]), tmp_path / "match.gif")
        with Image.open(tmp_path / "match.gif") as clip:
            assert (clip.size, clip.n_frames) == ((640, 360), 3)
            rows.append(np.nonzero(jersey(clip.convert("RGB")))[0].mean())
    assert rows[1] == pytest.approx(rows[0], abs=2), "it stands on the floor all the same"


def test_a_humanoids_own_view_is_inset_in_the_corner(tumbles):
    match = load_match([tumbles.write(seconds=0.2, view=(orange := (250, 120, 10)))])
    film = game_of(match).broadcast(Screen((480, 270), 25))
    rows, columns = np.nonzero((np.asarray(film.draw(next(match_frames(match, 25, 0)))) == orange).all(-1))
    assert len(rows) > 0.9 * 160 * 120 and columns.min() > 240 and rows.min() < 30
