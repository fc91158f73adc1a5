"""Recordings are read back with Rerun's own reader."""

import os
from collections import defaultdict
from pathlib import Path

import mujoco
import numpy as np
import pytest
from rerun.chunk import RrdReader
from scipy.spatial.transform import Rotation

from rondo_assets import ROBOTS
from rondo_core.arena import Movable
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant, Event
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.match.specs import read_specs
from rondo_replay.viewer import view_match


class Recording:
    def __init__(self, log, specs=()):
        view_match(load_match([log], specs=read_specs(specs)), path := log.with_name("my match.rrd"))
        self.reader, self.rows = RrdReader(path), defaultdict(list)
        for chunk in self.reader.stream():
            for row in chunk.to_record_batch().to_pylist():
                time = row["match"].total_seconds() if "match" in row else -np.inf
                for component, value in row.items():
                    if value is not None:
                        self.rows[chunk.entity_path, component].append((time, value))
        self.entities = {entity for entity, _ in self.rows}

    def series(self, entity, component):
        return sorted(self.rows[entity, component], key=lambda row: row[0])

    def at(self, time, entity, component):
        return next((value for when, value in self.series(entity, component)[::-1] if when <= time + 1e-6), None)

    def pose(self, time, entity):
        """In the arena's frame, through all of its parents."""
        place, turn = np.zeros(3), Rotation.identity()
        for link in map(str, [*Path(entity).parents[::-1], entity]):
            if shift := self.at(time, link, "Transform3D:translation"):
                own = Rotation.from_quat(self.at(time, link, "Transform3D:quaternion")[0])
                place, turn = place + turn.apply(shift[0]), turn * own
        return place, turn


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setenv("CI", "")
    monkeypatch.setenv("RUST_LOG", "warn")


def test_poses_guards_and_events_share_one_timeline(chase):
    recording = Recording(chase.write(origin=5 * 10**9))
    place, turn = recording.pose(1.0, "/arena/robots/blue2")
    np.testing.assert_allclose(place, [np.cos(0.5) / 2 - 1, np.sin(0.5) / 2 - 1, 0], atol=1e-6)
    assert turn.as_rotvec()[2] == pytest.approx(0.5 + np.pi / 2)
    assert [recording.at(t, "/arena/obstacles", "Cylinders3D:centers")[0][1] for t in (1, 3)] == [-1, 1.5]
    lane = recording.series("/guards/blue2", "StateChange:state")[:3]
    assert lane == [(0, ["playing"]), (pytest.approx(0.5), ["odom is stale"]), (pytest.approx(0.8), ["playing"])]
    events = {text: time for time, (text,) in recording.series("/events", "TextLog:text")}
    assert [events["capture: blue1, of red1"], events["end: won by red"]] == pytest.approx([2, 4.1])
    assert recording.at(3, "/episodes", "StateChange:state") == ["episode 2, 1–0"]
    assert len(recording.reader.blueprints()) == 1


def test_a_humanoids_links_and_camera_are_where_mujoco_puts_them(tumbles):
    recording = Recording(tumbles.write(down=[(1, 2)], view=(10, 200, 30)))
    model = mujoco.MjModel.from_xml_path(str(ROBOTS / "op3.xml"))
    data = mujoco.MjData(model)
    data.qpos[:7] = -0.2, 0.02 * np.sin(2 * np.pi * 2.3 * 1.5), 0.07, 0.5**0.5, 0, 0.5**0.5, 0
    for joint, angle in (read_specs()["op3"].drive.stance | {"l_knee": 1.11}).items():
        data.joint(joint).qpos = angle
    mujoco.mj_forward(model, data)
    own = {Path(entity).name: entity for entity in recording.entities if entity.startswith("/arena/robots/blue1/")}
    for body in map(data.body, range(1, model.nbody)):
        place, turn = recording.pose(1.5, own[body.name])
        np.testing.assert_allclose([place, *turn.as_matrix()], [body.xpos, *body.xmat.reshape(3, 3)], atol=1e-5)
    np.testing.assert_allclose(recording.pose(1.5, own["camera"])[0], data.cam_xpos[0], atol=1e-3)
    assert recording.at(1.5, own["camera"], "Image:buffer") == [[10, 200, 30] * 1200]
    assert len(recording.series("/commands/blue1", "Scalars:scalars")) == 21


def test_a_labs_robot_is_drawn_from_its_urdf_once_its_spec_is_named(chase):
    folder = Path(__file__).parents[2] / "examples" / "mecanum"
    robots = [
        Entrant(name=name, team=int(name == "red1"), radius=0.13, model="mecanum", holonomic=True)
        for name in ("blue1", "blue2", "red1")
    ]
    log = chase.write(robots=robots)
    assert "/arena/robots/blue1/body" in Recording(log).entities
    recording = Recording(log, [folder / "mecanum.yaml"])
    own = [entity for entity in recording.entities if entity.startswith("/arena/robots/blue1/")]
    centre, turn = recording.pose(1.0, "/arena/robots/blue1")
    wheel = next(entity for entity in own if entity.endswith("/front_left_wheel"))
    hub = turn.inv().apply(recording.pose(1.0, wheel)[0] - centre)
    np.testing.assert_allclose(hub, [0.06, 0.07, 0.03], atol=1e-4)  # As the URDF has it.
    assert sum((entity, "Mesh3D:vertex_positions") in recording.rows for entity in own) == 4


def test_a_car_stands_on_its_wheels(chase):
    robots = [each.model_copy(update={"model": "car"}) for each in chase.info().robots]
    recording = Recording(chase.write(robots=robots), [Path(__file__).parents[2] / "examples" / "car" / "car.yaml"])
    hubs = [recording.pose(1.0, f"/arena/robots/blue1/chassis/{wheel}")[0] for wheel in ("front_left", "rear_right")]
    np.testing.assert_allclose(hubs, [[0.06, 0.55, 0.03], [-0.06, 0.45, 0.03]], atol=1e-6)  # It is at (0, 0.5).


def test_a_games_box_is_drawn_where_it_was_logged(chase):
    info = chase.info()
    arena = info.arena.model_copy(update={"objects": (Movable(name="crate", size=(0.4, 0.2, 0.1)),)})
    with LogWriter(path := chase.folder / "box.mcap", info.model_copy(update={"arena": arena})) as log:
        for step in range(3):
            log.pose("blue1", step * 10**8, 0, 0, 0)
            log.pose("crate", step * 10**8, 0.1 * step, 0.5, 0.3 * step)
    recording = Recording(path)
    place, turn = recording.pose(0.2, "/arena/objects/crate")
    assert [*place, turn.as_rotvec()[2]] == pytest.approx([0.2, 0.5, 0.05, 0.6])
    assert recording.at(0, "/arena/objects/crate", "Boxes3D:half_sizes")[0] == pytest.approx([0.2, 0.1, 0.05])


def test_a_name_is_one_entity_and_stays_text(chase):
    name = 'lab/<b>one</b> $origin "é"'
    recording = Recording(chase.write(names=(name, "blue2", "red1")))
    labels = [rows[0][1] for (_, component), rows in recording.rows.items() if component == "Points3D:labels"]
    assert sorted(labels) == [["blue2"], [name], ["red1"]]
    assert (2, [f"capture: {name}, of red1"]) in recording.series("/events", "TextLog:text")


def test_a_swarm_is_two_clouds_of_points(chase):
    robots = [Entrant(name=f"r{number}", team=number // 50, radius=0.1) for number in range(100)]
    with LogWriter(path := chase.folder / "swarm.mcap", chase.info(robots=robots)) as log:
        log.event(0, Event(kind="start"))
        for step in range(11):
            log.poses("robots", step * 10**8, np.array([[n / 64, step / 64, 0, 1, 0, 0, 0] for n in range(100)]))
        log.event(5 * 10**8, Event(kind="capture", robots=("r0", "r52")))
    recording = Recording(path)
    assert {each for each in recording.entities if "robots" in each} == {"/arena/robots/blue", "/arena/robots/red"}
    places = np.array(recording.at(0.7, "/arena/robots/red", "Points3D:positions"))
    np.testing.assert_allclose(places[:, :2], [[n / 64, 7 / 64] for n in range(50, 100)], atol=1e-6)
    before, after = (np.array(recording.at(time, "/arena/robots/red", "Points3D:colors")) for time in (0.4, 0.5))
    assert np.flatnonzero(before != after).tolist() == [2]


def test_the_viewer_is_opened_on_loopback_without_analytics(chase, monkeypatch):
    calls = []

    def viewer(words):
        calls.append((words, dict(os.environ), len(RrdReader(words[3]).recordings())))
        return 0

    monkeypatch.setattr("rondo_replay.viewer._show", viewer)
    monkeypatch.setenv("DISPLAY", "a screen")
    monkeypatch.setenv("FORCE_RERUN_ANALYTICS", "0")
    view_match(load_match([chase.write()]))
    [(words, environment, recordings)] = calls
    assert words[words.index("--bind") + 1] == "127.0.0.1" and "--hide-welcome-screen" in words
    assert environment["CI"] == "1" and "FORCE_RERUN_ANALYTICS" not in environment
    assert recordings == 1 and not Path(words[3]).exists()


def test_without_a_display_it_says_how_to_save(chase, replay, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(RondoError, match=r"no display.*--view match\.rrd"):
        replay(chase.write(), "--view")
    with pytest.raises(RondoError, match=r"should end in \.rrd"):
        replay(chase.write(), "--view", chase.folder / "match.txt")
