"""Logs that hold a camera's frames."""

import json

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.typesys import Stores, get_typestore

from rondo_core.controller import Decision
from rondo_core.log.reader import read_log
from rondo_core.log.writer import LogWriter
from rondo_core.policy_file import PolicyFile
from rondo_replay.drawing.frames import Screen, match_frames
from rondo_replay.games import game_of
from rondo_replay.match.match import load_match
from rondo_sim.backends import Compute
from rondo_sim.env.scenario import Scenario
from rondo_sim.run.match import play
from tests.deploy_ros.toy_policy import CAMERA, write_toy_policy
from tests.replay.outputs import decode
from tests.sim.test_vision import room


def test_a_simulated_match_holds_standard_images_and_verifies(replay, tmp_path):
    policy, path = (
        PolicyFile(write_toy_policy(tmp_path / "toy.onnx", game="soccer", camera=CAMERA)),
        tmp_path / "a.mcap",
    )
    play(Scenario(game={"name": "soccer"}, camera={"rooms": ["plain"]}), policy, "scripted", 1, 0, Compute(), path)
    code, text, _ = replay(path, "--verify", policy.path)
    assert code == 0
    assert "Verified: 11 steps of 1 robot" in text
    assert "not checked: red1 (scripted)" in text

    with path.open("rb") as file:
        schema, _, message = list(make_reader(file).iter_messages("/rondo_log/blue1/readings/image"))[-1]
    image = get_typestore(Stores.ROS2_HUMBLE).deserialize_cdr(message.data, schema.name)
    assert (schema.name, image.encoding, image.width, image.step) == ("sensor_msgs/msg/Image", "rgb8", 40, 120)
    frame = read_log(path).decisions["blue1"][-1][1].readings["image"]
    assert (frame.shape, frame.tobytes()) == ((30, 40, 3), image.data.tobytes())
    assert frame.std() > 5


@pytest.mark.parametrize("game", ["chase", "kickabout"])
def test_a_log_with_frames_and_no_poses_replays_and_the_video_shows_them(request, replay, tmp_path, game):
    colours = np.uint8([(250, 120, 10), (20, 200, 90)])
    with LogWriter(path := tmp_path / "blue1.mcap", request.getfixturevalue(game).info(source="ros")) as log:
        for step in range(4):
            readings = {"image": np.tile(colours[step // 2], (30, 40, 1))}
            log.decision("blue1", step * 10**8, Decision(readings, np.zeros(2), step))
    code, text, warnings = replay(path, "--json", "--report", tmp_path / "a.html", "--video", tmp_path / "a.mp4")
    assert (code, json.loads(text)["robots"][0]["control_rate"]) == (0, 10)
    assert "no poses of" in warnings
    pictures = decode(tmp_path / "a.mp4")
    insets = [picture[-90, picture.shape[1] // 2] for picture in (pictures[4], pictures[5])]
    assert np.array(insets, float) == pytest.approx(colours.astype(float), abs=8)


def test_every_robots_view_is_inset_in_the_rosters_order(kickabout, replay, tmp_path):
    colours, info = np.uint8([(250, 120, 10), (20, 200, 90), (150, 0, 200), (0, 90, 90)]), kickabout.info(teams=(2, 2))
    with LogWriter(path := tmp_path / "four.mcap", info) as log:
        for robot, colour in zip(info.robots, colours, strict=True):
            log.decision(robot.name, 0, Decision({"image": np.tile(colour, (30, 40, 1))}, np.zeros(2)))
    replay(path, "--video", tmp_path / "a.gif")
    row = decode(tmp_path / "a.gif")[0][-60]
    places = [np.flatnonzero((row == colour).all(1)) for colour in colours]
    assert [len(each) for each in places] == [80] * 4
    assert (np.diff(np.concatenate(places)) > 0).all()


def test_the_video_has_the_room_and_the_looks_of_each_episode(tmp_path):
    wall = room(floor=(0, 200, 200), margins=(0,))
    wall.shells[:] = [200, 0, 200, 255]
    wall.save(tmp_path / "lab.room")
    looks = {"floor": ["#800", "#008"], "lines": "yellow", "ball": "lime"}
    camera = {"rooms": [str(tmp_path / "lab.room")], "looks": looks, "paint": 0}
    policy, path = (
        PolicyFile(write_toy_policy(tmp_path / "toy.onnx", game="soccer", camera=CAMERA)),
        tmp_path / "a.mcap",
    )
    play(Scenario(game={"name": "soccer", "seconds": 0.2}, camera=camera), policy, "scripted", 2, 0, Compute(), path)
    match, floors = load_match([path], pixels=True), set()
    screen = Screen((480, 270), 10, False)
    broadcast = game_of(match).broadcast(screen)
    for frame in (frame for frame in match_frames(match, screen.rate, 0) if frame.number == 0):
        picture = np.asarray(broadcast.draw(frame))[:, :300].astype(int)
        time = match.episodes[frame.episode - 1].start
        seen = next(each for when, each in match.decisions["blue1"] if when >= time - 1e-6).readings["image"]
        floors.add(redder := bool(np.median(seen[-5:, :, 0]) > np.median(seen[-5:, :, 2])))
        colours = [(136, 0, 0) if redder else (0, 0, 136), (200, 0, 200), (0, 200, 200), (255, 255, 0)]
        assert all((abs(picture - colour).max(-1) < 30).sum() > 60 for colour in colours)
        assert ((picture[..., 1] > 130) & (picture[..., ::2].max(-1) < 50)).sum() > 10, "the ball"
    assert floors == {True, False}


def test_an_inset_has_the_shape_of_its_frames(kickabout, replay, tmp_path):
    colour = np.uint8([250, 120, 10])
    with LogWriter(path := tmp_path / "wide.mcap", kickabout.info()) as log:
        log.decision("blue1", 0, Decision({"image": np.tile(colour, (32, 64, 1))}, np.zeros(2)))
    replay(path, "--video", tmp_path / "a.gif")
    shown = (decode(tmp_path / "a.gif")[0][-120:] == colour).all(-1)
    assert (shown.any(0).sum(), shown.any(1).sum()) == (160, 80)
