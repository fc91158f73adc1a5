"""Simulated robots obey as their real drivers do."""

import numpy as np
import pytest
import torch

from rondo_assets import ROBOTS
from rondo_core.errors import RondoError
from rondo_sim.backends import Compute
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.world.simulation import Simulation
from rondo_sim.world.state import Layout
from tests.sim.rover import SPEC, write_rover
from tests.sim.turtlebot_firmware import MODELS, Firmware

CALM = {"push_speed": 0, "command_delay": [0, 0], "mass": [1, 1], "friction": [1, 1], "motor_strength": [1, 1]}
EVERY_WORLD = torch.ones(1, dtype=torch.bool)


def drive_of(name):
    return load_robot(RobotChoice(name=name)).drive


def simulate(backend="mujoco", **values):
    """One world, with its robots a metre apart."""
    scenario = {"teams": (1, 1), "arena": {"size": (20, 20), "obstacles": 0}, "randomisation": CALM} | values
    simulation = Simulation(Scenario.model_validate(scenario), 1, 0, Compute(backend))
    put_back(simulation)
    return simulation


def put_back(simulation):
    places = 1j * torch.arange(len(simulation.scene.names))[None]
    simulation.reset(EVERY_WORLD, Layout(places, 1 + 0 * places, places[:, :0], 0 * places))


def rims_after(simulation, speed, turn=0.0):
    """Of each robot, `[robot, 2]` in m/s, once all have been sent this twist for long enough."""
    for _ in range(6):
        simulation.step(torch.tensor([speed, turn]).expand(1, len(simulation.scene.names), 2))
    return simulation.read().wheel_speeds[0].numpy() * 0.033


@pytest.mark.parametrize("array", [np.array, torch.tensor])
@pytest.mark.parametrize("name", MODELS)
def test_the_drivers_arithmetic_is_the_vendors(name, array):
    rng, driver, firmware = np.random.default_rng(0), drive_of(name).driver, Firmware(name)
    twists = rng.uniform(-1, 1, (1500, 2)) * [0.35, 3.2]
    twists[::2] = twists[::2].round(2)  # As people type them. 0.29 × 100 is below 29.
    goals, held = driver.goals(array(twists)), array(np.zeros(2))
    for twist, goal in zip(twists, goals, strict=True):
        held = driver.accept(goal, held)
        np.testing.assert_allclose(held, firmware.send(*twist), atol=1e-6, err_msg=str(twist))
    assert int(driver.rejects(goals).sum()) == firmware.rejected > 400


@pytest.mark.parametrize(("backend", "planar"), [("mujoco", False), ("mujoco", True), ("warp", False)])
def test_a_burger_truncates_commands_and_each_wheel_keeps_its_goal_when_asked_for_too_much(backend, planar):
    simulation = simulate(backend, robot={"planar": planar})
    steps = [
        ((0.22, 0), [0, 0]),
        ((0.099, 0), [0.09, 0.09]),
        ((0.22, 0), [0.09, 0.09]),
        ((0.2, 1), [0.12, 0.09]),
        ((-0.21, 0), [-0.2097, -0.2097]),
        ((0.009, 0.009), [0, 0]),
    ]
    for twist, rims in steps:
        assert rims_after(simulation, *twist)[0] == pytest.approx(rims, abs=0.002), twist


def test_a_reset_clears_the_goals_that_servos_hold():
    simulation = simulate()
    assert rims_after(simulation, 0.15)[0] == pytest.approx(0.15, abs=0.002)
    put_back(simulation)
    assert rims_after(simulation, 0.22)[0] == pytest.approx(0, abs=0.002)


def test_each_robot_has_its_own_driver_and_a_faster_evader_has_none():
    simulation = simulate(
        teams=(3, 1), bodies={"blue": ["turtlebot3", "turtlebot3-waffle", "turtlebot3"]}, game={"capture_radius": 0.4}
    )
    assert rims_after(simulation, 0.099)[:, 0] == pytest.approx([0.09, 0.09, 0.09, 0.099], abs=0.002)
    assert rims_after(simulation, 0.255)[:, 0] == pytest.approx([0.09, 0.25, 0.09, 0.255], abs=0.002)
    assert rims_after(simulation, 0.33)[:, 0] == pytest.approx([0.09, 0.25, 0.09, 0.33], abs=0.003)


def rover_with(folder, driver):
    return str(write_rover(folder, spec=SPEC.replace("max_turn_rate: 2", f"max_turn_rate: 2, driver: {driver}")))


def test_a_labs_robot_may_have_a_driver_of_its_own(tmp_path):
    driver = "{twist_unit: 0.05, wheel_separation: 0.2, wheel_unit: 0.001, wheel_clamp: 230}"
    simulation = simulate(robot={"name": rover_with(tmp_path, driver), "planar": True})
    in_its_wheels = 0.05 / 0.033
    assert rims_after(simulation, 0.149)[0] * in_its_wheels == pytest.approx([0.1, 0.1], abs=0.002)
    assert rims_after(simulation, 0.21, 1.02)[0] * in_its_wheels == pytest.approx([0.1, 0.23], abs=0.002)
    assert simulation.fleet.slowed(torch.tensor([[[0.4, 0.6]] * 2]))[0, 0] == pytest.approx([0.2, 0.3], abs=1e-4)


@pytest.mark.parametrize(
    ("driver", "message"),
    [
        ("{wheel_separation: 0.2, wheel_limit: 265}", "need wheel_unit"),
        ("{wheel_separation: 0.2, wheel_unit: 0.001, wheel_limit: 0.21}", "wheel_limit: should be a valid integer"),
        ("{twist_unit: 0.01}", "wheel_separation: is missing"),
    ],
)
def test_a_driver_that_makes_no_sense_is_refused(tmp_path, driver, message):
    with pytest.raises(RondoError, match=message):
        drive_of(rover_with(tmp_path, driver))


@pytest.mark.parametrize(
    ("changes", "inherits"),
    [("max_speed: 0.22", True), ("max_speed: 0.22, driver: null", False), ("max_speed: 0.5", False)],
)
def test_an_older_copy_of_a_burgers_spec_has_a_burgers_driver(tmp_path, changes, inherits):
    (spec := tmp_path / "ours.yaml").write_text(
        f"name: ours\nmodel: {ROBOTS / 'turtlebot3.xml'}\nradius: 0.12\n"
        "drive: {kind: differential, left_joint: wheel_left_joint, right_joint: wheel_right_joint,"
        f" wheel_radius: 0.033, wheel_separation: 0.16, max_turn_rate: 2.84, {changes}}}\n"
    )
    assert drive_of(str(spec)).driver == (drive_of("turtlebot3").driver if inherits else None)
