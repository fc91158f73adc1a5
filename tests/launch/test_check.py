"""`rondo check`, on sound robots and on ones with a fault put in."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from rondo_assets import ROBOTS
from rondo_ros.config.deployment import PROFILES
from tests.sim.rover import SPEC, URDF, write_rover


@pytest.fixture
def check(rondo, monkeypatch):
    monkeypatch.setattr("rondo_replay.video.portrait.SIDE", 40)

    def run(*arguments):
        code, out, said = rondo("check", *arguments, "--json")
        assert code < 2, said
        findings = json.loads(out)["findings"]
        assert code == bool(findings)
        return [f"{each['check']}: {each['message']}" for each in findings]

    return run


@pytest.fixture
def altered(tmp_path):
    """A copy of a shipped robot, with changes to its model."""

    def copy(name, *changes):
        text = (ROBOTS / f"{name}.xml").read_text()
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / f"{name}.xml").write_text(text)
        return shutil.copy(ROBOTS / f"{name}.yaml", tmp_path)

    return copy


@pytest.mark.parametrize("name", ["turtlebot3", "turtlebot3-waffle", "op3", "crazyflie", "t1", "go2"])
def test_the_shipped_robots_pass(check, name):
    assert check(name) == []


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ('<limit effort="1" velocity="10"/>', "", "limits: the joint 'left' has no limit on its torque"),
        ('<mass value="0.1"/>', '<mass value="100"/>', "inertia: the link 'left_wheel' weighs 100 kg"),
        ('"0.005" iyy="0.007" izz="0.01"', '"5" iyy="7" izz="10"', "inertia: the link 'base' has an inertia of 10"),
        ('xyz="-0.03 0 0"', 'xyz="-0.3 0 0"', "inertia: the link 'base' has its centre of mass 0.21 m outside"),
        ("radius: 0.13", "radius: 0.1", "size: 'right_wheel' reaches 0.121 m"),
        ("separation: 0.2", "separation: 0.1", "motion: told to turn left at 1.60 rad/s, it does so at 0.8"),
    ],
)
def test_a_fault_in_a_urdf_or_its_spec_is_found(check, tmp_path, old, new, finding):
    assert old in URDF + SPEC
    found = check(write_rover(tmp_path, URDF.replace(old, new), SPEC.replace(old, new)))
    assert any(each.startswith(finding) for each in found), found


def test_the_picture_shows_the_links_at_fault_in_red(check, tmp_path):
    def red_pixels(urdf):
        found = check(write_rover(tmp_path, urdf), "-o", "a picture.png")
        red, green, _ = np.asarray(Image.open(tmp_path / "a picture.png"), int).T
        return len(found), int((red > green + 60).sum())

    assert red_pixels(URDF) == (0, 0)
    assert min(red_pixels(URDF.replace('<limit effort="1" velocity="10"/>', ""))) > 1


def test_limbs_that_pass_through_each_other_are_found(check, altered):
    found = check(altered("op3", ('contype="3" conaffinity="2"', 'contype="3" conaffinity="0"')))
    assert any(each.startswith("collisions: 'l_knee_link' and 'r_knee_link' pass through") for each in found), found


def test_an_unstable_time_step_is_found_with_one_that_holds(check, altered, tmp_path):
    spec = altered("op3", ('damping="1.084" armature="0.045"', 'damping="0.1" armature="0.0005"'), ('"18.25"', '"200"'))
    [finding] = (each for each in check(spec) if each.startswith("time step"))
    text = (tmp_path / "op3.yaml").read_text().replace("substeps: 3", f"substeps: {finding.split()[-1]}")
    (tmp_path / "op3.yaml").write_text(text)
    assert not any(each.startswith("time step") for each in check(spec))


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("stance: -0.28", "stance: -0.7", "centre of mass is not over its feet"),
        ("height: 0.661", "height: 0.72", "its origin is 0.661 m up"),
        ("crouch: 1.8, gain: 200", "crouch: 1.8, gain: 5", "'Left_Knee_Pitch' needs"),
    ],
)
def test_a_stance_under_soft_gains_is_judged_by_statics(check, altered, tmp_path, old, new, finding):
    spec = tmp_path / "t1.yaml"
    altered("t1")
    spec.write_text(spec.read_text().replace(old, new))
    assert any(finding in each for each in check(spec))


def test_a_guessed_gain_that_is_too_soft_to_balance_is_named(check, altered, tmp_path):
    spec = tmp_path / "t1.yaml"
    altered("t1")
    spec.write_text(re.sub(r", gain: 50, damping: 1", "", spec.read_text()))
    [finding] = check(spec)
    assert "gain of only 50 Nm/rad at Left_Ankle_Roll" in finding


def test_a_joint_that_the_profile_lacks_is_found(check, tmp_path):
    text = (PROFILES / "turtlebot3.yaml").read_text()
    (tmp_path / "lab.yaml").write_text(text.replace("wheel_right_joint", "starboard"))
    assert check("turtlebot3", "--profile", "lab.yaml") == [
        "profile: lab.yaml: readings.odometry lacks the joint wheel_right_joint"
    ]
    text = (PROFILES / "op3.yaml").read_text().replace("joints: position", "fields: {'position[a]': {l_knee: 1}}", 1)
    (tmp_path / "lab.yaml").write_text(text)
    [finding] = check("op3", "--profile", "lab.yaml")
    assert "command lacks head_pan" in finding and "r_knee" in finding and "l_knee" not in finding
