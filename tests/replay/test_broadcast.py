"""The picture in 3-D, against MuJoCo's rays and OpenCV's projection."""

import cv2
import mujoco
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from rondo_core.games.skills import WalkRules
from rondo_replay.drawing.broadcast.camera import Camera
from rondo_replay.drawing.broadcast.direction import follow_play
from rondo_replay.drawing.broadcast.football import rolled
from rondo_replay.drawing.broadcast.light import Light
from rondo_replay.drawing.broadcast.posed_model import PosedModel
from rondo_replay.drawing.broadcast.raster import Raster
from rondo_replay.drawing.frames import match_frames
from rondo_replay.games import game_of
from rondo_replay.match.match import load_match
from rondo_replay.match.specs import read_specs
from rondo_replay.match.track import Track
from rondo_replay.video.video import write_video
from tests.replay.outputs import decode

OP3 = read_specs()["op3"]


def pixels(camera, points):
    lens = np.array([[camera.focal, 0, camera.centre[0]], [0, camera.focal, camera.centre[1]], [0, 0, 1]])
    turn, shift = cv2.Rodrigues(camera.rotation)[0], -camera.rotation @ camera.position
    return cv2.projectPoints(np.array(points, float), turn, shift, lens, None)[0][:, 0]


def jersey(picture):
    red, _, blue = np.moveaxis(np.asarray(picture, int)[len(np.asarray(picture)) // 6 :], -1, 0)
    return (blue > 120) & (blue > 4 * red)


def test_a_robot_is_where_mujoco_s_rays_find_it():
    model, rng = mujoco.MjModel.from_xml_path(str(OP3.model)), np.random.default_rng(1)
    data, angles = mujoco.MjData(model), rng.uniform(-0.8, 0.8, 20)
    data.qpos[:7] = trunk = [1, 2, 0.3, *Rotation.from_rotvec([0.3, -0.4, 2]).as_quat(scalar_first=True)]
    for name, angle in zip(OP3.drive.stance, angles, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(model, data)
    camera, raster = Camera((100, 100), np.array(trunk[:3]), -1.0, 0.4, 1.3), Raster((100, 100))
    raster.draw_solids(PosedModel(OP3, 0).pose(trunk, angles), camera, Light(0))
    raster.lay_over(picture := np.zeros((100, 100, 3), np.uint8))

    depths, geoms, hit = np.zeros((100, 100)), np.zeros((100, 100), int), np.zeros(1, np.int32)
    for row, column in np.ndindex(100, 100):
        ray = np.array([column - 49.75, row - 49.75, camera.focal]) / camera.focal @ camera.rotation
        depths[row, column] = mujoco.mj_ray(model, data, camera.position, ray, np.eye(6, dtype=np.uint8)[2], 1, -1, hit)
        geoms[row, column] = hit[0]
    nearness = raster.nearness((slice(0, 100), slice(0, 100)))
    both = (nearness > 0) & (depths > 0)
    assert both.sum() > 0.96 * ((nearness > 0) | (depths > 0)).sum() > 1000
    assert np.mean(abs(1 / nearness[both] - depths[both]) < 0.003) > 0.93
    assert np.mean(picture[geoms == model.geom("jersey").id] @ [-1, 0, 1] > 50) > 0.9


def test_the_pitch_the_ball_and_the_teams_are_in_their_places(tumbles):
    match = load_match([tumbles.write(seconds=0.2)])
    film = game_of(match).broadcast((480, 270), 25, grain=False)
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
    shots = follow_play(ball, np.array([chaser, np.full(250, np.nan)]), 2.5, 16 / 9, 25)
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
    film = game_of(match).broadcast((480, 270), 25, grain=False)
    rows, columns = np.nonzero((np.asarray(film.draw(next(match_frames(match, 25, 0)))) == orange).all(-1))
    assert len(rows) > 0.9 * 160 * 120 and columns.min() > 240 and rows.min() < 30
