"""`rondo calibrate dynamics`, on logs whose true values are known."""

import json

import pytest

from rondo_assets import POLICIES
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.config.dynamics import Dynamics
from tests.calibration.plants import CART, DRONE, SERVO, write_cart, write_drone, write_humanoid
from tests.calibration.rehearsal import rehearse
from tests.launch.conftest import rondo  # noqa: F401
from tests.replay.bags import as_array, obedient, write_bag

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
    found = calibrate(cut, "--report", "gap.html")
    ranges = load_recipe("soccer-1v1", ["dynamics=my lab.yaml"]).dynamics.ranges.given
    values = {name: estimate["value"] for name, estimate in found["estimates"].items()}
    for name in CART.keys() - {*DELAYS}:
        assert values[name] == pytest.approx(CART[name], rel=0.05), name
        assert ranges[name][0] < CART[name] < ranges[name][1], name
    for name, true in CART.items():
        low, high = found["estimates"][name]["interval"]
        assert low <= true <= high, name
    # The cart moves smoothly. The values that make 20 ms steps move as it does are further off.
    assert [found["continuous"][name] for name in DELAYS] == pytest.approx([CART[name] for name in DELAYS], abs=0.006)
    heading = found["gap"]["wheels"]["errors"]["heading"]
    assert heading["after"] < heading["before"] / 5
    assert "cut.mcap is cut or damaged" in found["warnings"][0]
    page = (tmp_path / "gap.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 4
    assert "&lt;script&gt;" in page and "<script" not in page


@pytest.mark.slow
def test_the_simulators_own_delays_are_found_within_6_ms(calibrate, tmp_path):
    hidden = {"command_delay": 0.137, "sensor_delay": 0.064, "motor_strength": 0.8}
    plant = {"dynamics": Dynamics(robot="turtlebot3", ranges=hidden)}
    found = calibrate(rehearse(POLICIES / "pursuit.onnx", tmp_path, plant, seconds=40), fitting=hidden)
    for name in DELAYS:
        assert found["estimates"][name]["value"] == pytest.approx(hidden[name], abs=0.006), name


def test_a_bags_clocks_do_not_enter_the_delay_and_what_may_be_latency_enters_its_interval(calibrate, tmp_path):
    def delay(folder, **clocks):
        bag = write_bag(tmp_path / folder, as_array(obedient(26, **clocks), "mocap4r2"))
        found = calibrate(bag, "--profile", "turtlebot3", fitting=[*DELAYS, "wheel_radius"])
        assert found["estimates"]["wheel_radius"]["value"] == pytest.approx(0.033, rel=0.02)
        return found["estimates"]["command_delay"]

    same = delay("same", driver=lambda _: 0.3, commander=lambda _: 0.3, mocap=lambda _: 0.3)
    apart = delay("apart", driver=lambda time: 0.6 + time / 1000, commander=lambda _: -5, mocap=lambda _: -0.02)
    assert apart["value"] == pytest.approx(same["value"], abs=0.003)
    assert apart["interval"] == pytest.approx([same["interval"][0] - 0.02, same["interval"][1]], abs=0.004)


def test_poses_that_are_odometry_say_nothing_of_the_geometry(calibrate, tmp_path):
    bag = write_bag(tmp_path / "run", obedient(26))
    found = calibrate(bag, "--profile", "turtlebot3", fitting=[*GEOMETRY, *DELAYS, "motor_gain"])
    assert all("own odometry" in found["undetermined"][name] for name in GEOMETRY)
    assert found["estimates"]["motor_gain"]["value"] == pytest.approx(1, abs=0.02)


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


def test_a_drone_is_found_and_a_recipe_draws_around_it(calibrate, tmp_path):
    found = calibrate(write_drone(tmp_path / "drone.mcap", seconds=34), "--report", "gap.html")
    assert (found["undetermined"], found["warnings"]) == ({}, [])
    ranges = load_recipe("pursuit-crazyflie", ["dynamics=my lab.yaml"]).dynamics.ranges.given
    for name, true in DRONE.items():
        low, high = found["estimates"][name]["interval"]
        assert low <= true <= high and ranges[name][0] < true < ranges[name][1], name
        tolerance = {"abs": 0.006} if name in DELAYS else {"rel": 0.1}
        assert found["continuous"][name] == pytest.approx(true, **tolerance), name
    position = found["gap"]["flight"]["errors"]["position"]
    assert position["after"] < position["before"] / 5
    assert (tmp_path / "gap.html").read_text(encoding="utf-8").count("<svg") == 2


def test_a_drone_that_was_never_tracked_is_refused(calibrate, tmp_path):
    code, message = calibrate(write_drone(tmp_path / "drone.mcap", seconds=3, poses=False))
    assert (code, "the logs hold 0 stretches" in message) == (2, True), message


@pytest.mark.slow
def test_a_sluggish_drone_flies_the_whole_routine_and_its_unreached_limit_stays_open(calibrate, tmp_path):
    hidden = {"command_delay": 0.157, "sensor_delay": 0.064, "velocity_gain": 1.8, "attitude_gain": 5, "drag": 0.5}
    plant = {"dynamics": Dynamics(robot="crazyflie", ranges=hidden)}
    found = calibrate(rehearse(POLICIES / "pursuit-crazyflie.onnx", tmp_path, plant, seconds=35))
    assert found["undetermined"].keys() == {"max_tilt"}
    for name, true in hidden.items():
        low, high = found["estimates"][name]["interval"]
        assert low <= true <= high, name


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "4 stretches of 1.4 s"),
        ("--robot blu1", "did you mean 'blue1'?"),
        ("--hold radius", "did you mean 'wheel_radius'?"),
        ("--report cart.mcap", "is an input"),
        ("other.mcap", "other.mcap"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(calibrate, tmp_path, arguments, cause):
    code, message = calibrate(write_cart(tmp_path / "cart.mcap", seconds=6), *arguments.split())
    assert (code, cause in message) == (2, True), message
    assert [path.name for path in tmp_path.iterdir()] == ["cart.mcap"]
