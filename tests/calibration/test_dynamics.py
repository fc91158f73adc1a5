"""`rondo calibrate dynamics`, on logs whose true values are known."""

import json

import pytest

from rondo_launch.recipe import load_recipe
from tests.calibration.plants import CART, SERVO, write_cart, write_humanoid
from tests.launch.conftest import rondo  # noqa: F401

NAME = "<script>alert(1)<script>"
DELAYS = ("command_delay", "sensor_delay")
GEOMETRY = ("wheel_radius", "wheel_separation")


@pytest.fixture
def calibrate(rondo):  # noqa: F811
    def run(*arguments, fitting=None):
        """Holding all but what a test is `fitting` saves time."""
        held = [f"--hold={name}" for name in {*CART, *SERVO, "servo_friction", "motor_strength"} - {*(fitting or ())}]
        command = "calibrate", "dynamics", "-o", "my lab.yaml", "--json", *arguments, *(held if fitting else ())
        code, output, messages = rondo(*command)
        return json.loads(output) if code == 0 else (code, messages)

    return run


def test_a_cart_is_found_from_a_cut_log_and_a_recipe_draws_around_it(calibrate, tmp_path):
    log = write_cart(tmp_path / "cart.mcap", seconds=30, name=NAME)
    (cut := tmp_path / "cut.mcap").write_bytes(log.read_bytes()[: int(0.9 * log.stat().st_size)])
    found = calibrate(cut, "--report", "gap.html", fitting=CART)
    ranges = load_recipe("soccer-1v1", ["dynamics=my lab.yaml"]).dynamics.ranges.given
    values = {name: estimate["value"] for name, estimate in found["estimates"].items()}
    for name in CART.keys() - {*DELAYS}:
        assert values[name] == pytest.approx(CART[name], rel=0.05), name
        assert ranges[name][0] < CART[name] < ranges[name][1], name
    # The cart moves smoothly, and MuJoCo's poses run about one 20 ms step ahead of its wheels' speeds.
    fitted, true = ([each[name] for name in DELAYS] for each in (values, CART))
    assert fitted == pytest.approx(true, abs=0.03)
    assert sum(fitted) == pytest.approx(sum(true), abs=0.02)
    heading = found["gap"]["wheels"]["errors"]["heading"]
    assert heading["after"] < heading["before"] / 5
    assert "cut.mcap is cut or damaged" in found["warnings"][0]
    page = (tmp_path / "gap.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 4
    assert "&lt;script&gt;" in page and "<script" not in page


def test_what_a_log_does_not_show_is_named_and_left_to_the_recipe(calibrate, tmp_path):
    log = write_cart(tmp_path / "cart.mcap", 24, odometry=False, turns=False, dead_band=0)
    found = calibrate(log, fitting=[*GEOMETRY, "command_delay"])
    assert "only to within" in found["undetermined"]["wheel_separation"]
    assert found["ranges"].keys() == {"command_delay", "wheel_radius"}
    found = calibrate(log, fitting=["wheel_radius", "command_delay", "motor_gain", "sensor_delay"])
    assert "no odometry" in found["undetermined"]["motor_gain"]
    radius = found["estimates"]["wheel_radius"]
    assert radius["value"] == pytest.approx(CART["wheel_radius"] * CART["motor_gain"], rel=0.05)
    assert radius["assumes"] == ["motor_gain"]


def test_two_robots_widen_the_range_and_a_second_log_of_one_adds_nothing(calibrate, tmp_path):
    usual = {"command_delay": 0.03, "sensor_delay": 0.04, "wheel_radius": 0.033, "wheel_separation": 0.16}
    logs = [
        write_cart(tmp_path / f"{number}.mcap", 15, name, motor_gain=gain, dead_band=0, **usual)
        for number, (name, gain) in enumerate([("blue1", 0.8), ("blue1", 0.8), ("blue2", 0.9)])
    ]
    found = calibrate(*logs, fitting=["motor_gain"])
    assert found["ranges"]["motor_gain"] == pytest.approx([0.8 - 0.05, 0.9 + 0.05], abs=0.03)
    assert found["gap"]["wheels"]["segments"] + found["gap"]["wheels"]["held_out"] == 2 * (15 // 1.4)


def test_servos_without_motion_capture_give_the_sum_of_the_delays(calibrate, tmp_path):
    found = calibrate(write_humanoid(tmp_path / "op3.mcap"), fitting=[*SERVO, "sensor_delay"])
    values = {name: estimate["value"] for name, estimate in found["estimates"].items()}
    assert values == pytest.approx(SERVO | {"command_delay": SERVO["command_delay"] - 0.005}, rel=0.05)
    assert found["estimates"]["command_delay"]["assumes"] == ["sensor_delay"]
    assert "only the sum" in found["undetermined"]["sensor_delay"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "4 stretches of 1.4 s"),
        ("--robot blu1", "did you mean 'blue1'?"),
        ("--hold radius", "did you mean 'wheel_radius'?"),
        ("--report cart.mcap", "should end in .html"),
        ("other.mcap", "other.mcap"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(calibrate, tmp_path, arguments, cause):
    code, message = calibrate(write_cart(tmp_path / "cart.mcap", seconds=6), *arguments.split())
    assert (code, cause in message) == (2, True), message
    assert [path.name for path in tmp_path.iterdir()] == ["cart.mcap"]
