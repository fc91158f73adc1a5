"""The world behind the simulator node plays the environment's game."""

import numpy as np
import pytest
import torch

from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import field, steering
from rondo_sim.robots.firmware import CrazyflieFirmware
from rondo_sim.run.live import LiveWorld

EXACT = {"position_noise": 0, "heading_noise": 0, "wheel_noise": 0, "delay": (0, 0), "dropout": 0}


def test_it_follows_the_environment_step_for_step():
    scenario = Scenario(sensors=EXACT, randomisation={"push_speed": 0})
    env, world = Environment(scenario, 1, 5, Compute()), LiveWorld(scenario, 5, {}, {}, scripted=[3])
    evader, start = steering("scripted", env, 1), env.state.position.clone()
    world.commands[:3] = [0.1, 0.8]
    for _ in range(20):
        env.step(torch.tensor(world.commands[None, :3]), evader.act())
        for _ in range(env.robot.substeps):
            measured = world.step(playing=True, captured=[])
    assert (env.state.position - start).abs().min() > 0.05
    assert measured.position == pytest.approx(env.state.position[0].numpy(), abs=1e-4)
    assert measured.readings["odometry"][:3] == pytest.approx(env.readings(0)["odometry"][0].numpy(), abs=1e-3)


def test_scripted_footballers_play_as_in_the_environment():
    scenario = Scenario(game={"name": "soccer"}, teams=(1, 2), sensors=EXACT, randomisation={"push_speed": 0})
    env, world = Environment(scenario, 1, 5, Compute()), LiveWorld(scenario, 5, {}, {}, scripted=[0, 2])
    blue, red, start = field("scripted", env, 0), field("scripted", env, 1), env.state.position.clone()
    world.commands[1] = [0.1, 0.8]
    for _ in range(20):
        env.step(blue.act(), torch.cat([torch.tensor([[[0.1, 0.8]]]), red.act()[:, 1:]], 1))
        for _ in range(env.robot.substeps):
            measured = world.step(playing=True, captured=[])
    assert (env.state.position - start)[0, :3].abs().min() > 0.05
    assert measured.position == pytest.approx(env.state.position[0].numpy(), abs=1e-3)


def test_a_captured_evader_is_lifted_out_of_the_way_only_if_the_rules_say_so():
    for removed in (False, True):
        scenario = Scenario(game={"remove_captured": removed}, teams=(1, 1), arena={"obstacles": 0}, sensors=EXACT)
        world = LiveWorld(scenario, 5, {0: (-0.3, 0, 0), 1: (0, 0, 1.5)}, {}, scripted=[1])
        world.commands[0] = [0.21, 0]
        for _ in range(100):
            pursuer, evader = world.step(playing=True, captured=[1]).position
        assert (pursuer.real > evader.real) == removed


def drone_scenario():
    return Scenario(robot={"name": "crazyflie"}, teams=(1, 1), sensors=EXACT, randomisation={"push_speed": 0})


def test_scripted_drones_fly_as_in_the_environment():
    env, world = Environment(drone_scenario(), 1, 5, Compute()), LiveWorld(drone_scenario(), 5, {}, {}, [0, 1])
    blue, red, start = field("scripted", env, 0), field("scripted", env, 1), env.state.position.clone()
    for _ in range(8):
        env.step(blue.act(), red.act())
        for _ in range(env.robot.substeps):
            measured = world.step(playing=True, captured=[])
    assert (env.state.position - start).abs().min() > 0.05
    assert measured.position == pytest.approx(env.state.position[0].numpy(), abs=0.01)
    assert measured.attitudes[:, 0] == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize(
    ("calls", "mishap"),
    [("land release", None), ("release", "no landing planned"), ("land follow release", "no landing planned")],
)
def test_a_drone_comes_down_gently_only_by_the_firmwares_rules(calls, mishap):
    drone = CrazyflieFirmware()
    world = LiveWorld(drone_scenario(), 5, {}, {}, [1], {0: drone})

    def heights(seconds):
        return np.array([world.step(False, []).attitudes[0, 0] for _ in range(round(seconds / world.timestep))])

    drone.follow(np.array([0, 0, 0.5]))
    assert heights(0.2).max() < 0.04
    drone.armed = True
    assert heights(0.8)[-1] == pytest.approx(0.35, abs=0.1)
    actions = {"land": lambda: drone.land(1.0), "release": drone.release, "follow": lambda: drone.follow(np.zeros(3))}
    for call in calls.split():
        actions[call]()
    descent = heights(1.5)
    assert descent[-1] < 0.04 and not drone.powered
    assert (np.diff(descent).min() / world.timestep < -1.5) == bool(mishap)
    assert mishap in drone.mishap if mishap else drone.mishap is None


def test_a_drone_that_hears_nothing_for_two_seconds_falls():
    drone = CrazyflieFirmware()
    drone.armed = True
    drone.follow(np.ones(3))
    assert drone.step(0.6, 1.9).all() and drone.powered
    drone.step(0.6, 0.2)
    assert (drone.powered, drone.mishap) == (False, "no velocity has come for 2 s")


def op3_scenario(game, **values):
    errors = ("joint_noise", "joint_delay", "gyro_noise", "gyro_bias", "accelerometer_noise", "imu_angle", "imu_offset")
    sensors = EXACT | dict.fromkeys([*errors, "imu_lag", "accelerometer_bias"], 0) | {"accelerometer_range": 1000}
    return Scenario(game={"name": game}, robot={"name": "op3"}, sensors=sensors, **values)


def test_humanoids_move_and_feel_as_in_the_environment():
    scenario = op3_scenario("soccer", randomisation={"push_speed": 0})
    env, world = Environment(scenario, 1, 5, Compute()), LiveWorld(scenario, 5, {}, {}, scripted=[1])
    red, start = field("scripted", env, 1), world.commands.copy()
    world.commands[0, env.robot.legs.names.index("l_ank_pitch")] += 0.4
    for _ in range(8):
        env.step(torch.tensor(world.commands[None, :1]), red.act())
        samples = [world.step(playing=True, captured=[]) for _ in range(env.robot.substeps)]
    assert abs(world.commands[1] - start[1]).max() > 0.01
    for robot in (0, 1):
        expected = {name: values[0, 0].numpy() for name, values in env.own_readings(robot).items()}
        assert samples[-1].readings["joint_angles"][robot] == pytest.approx(expected["joint_angles"], abs=1e-3)
        for name, error in (("gyro", 0.02), ("accelerometer", 0.3)):
            mean = np.mean([each.readings[name][robot] for each in samples], 0)
            assert mean == pytest.approx(expected[name], abs=error)
    assert abs(env.own_readings(0)["gyro"]).max() > 0.1
    assert samples[-1].attitudes == pytest.approx(env.simulation.poses()[0, :3, 2:].numpy(), abs=1e-3)


def test_a_humanoid_holds_its_pose_and_is_not_pushed_between_matches():
    world = LiveWorld(op3_scenario("walk", randomisation={"push_interval": 0.1, "push_speed": 2}), 0, {}, {}, [])
    measured = [world.step(playing=False, captured=[]) for _ in range(240)][-1]
    assert measured.readings["joint_angles"] == pytest.approx(world.commands, abs=0.1)
    assert measured.readings["accelerometer"][0] == pytest.approx([0, 0, 9.81], abs=1)
    assert measured.attitudes[0, 0] == pytest.approx(0.25, abs=0.01)


def test_the_ball_is_put_on_a_spot_and_late_sensors_do_not_smear_it():
    scenario = Scenario(game={"name": "soccer"}, teams=(1, 0), sensors={**EXACT, "delay": (0.05, 0.05)})
    world = LiveWorld(scenario, 0, {0: (-0.5, 0, 0)}, {}, scripted=[])
    assert world.step(playing=True, captured=[]).position == pytest.approx([-0.5, 0], abs=0.01)
    world.put_equipment(0.6 - 0.4j)
    for _ in range(10):
        assert world.step(playing=True, captured=[]).position[-1] == pytest.approx(0.6 - 0.4j, abs=1e-3)


def test_dropouts_last_a_control_step_and_nothing_moves_between_matches():
    world = LiveWorld(Scenario(sensors={**EXACT, "dropout": 0.3}), 0, {}, {}, scripted=[3])
    measured = [world.step(playing=False, captured=[]) for _ in range(500)]
    received = np.array([each.received for each in measured]).reshape(100, 5, 4)
    assert (received == received[:, :1]).all()
    assert received.mean() == pytest.approx(0.7, abs=0.08)
    assert (measured[-1].position == measured[0].position).all()


def test_the_other_bodies_keep_clear_of_pinned_ones():
    for seed in range(5):
        world = LiveWorld(Scenario(sensors=EXACT), seed, {0: (0.5, 0.5, np.pi / 2)}, {1: -0.4j}, scripted=[3])
        measured = world.step(playing=False, captured=[])
        assert (measured.position[0], measured.heading[0]) == pytest.approx((0.5 + 0.5j, 1j), abs=1e-5)
        assert world.obstacles[1] == pytest.approx(-0.4j)
        assert abs(measured.position + 0.4j).min() > 0.25
        assert abs(measured.position[1:] - measured.position[0]).min() > 0.3


def test_a_camera_gives_the_environments_frames_and_never_the_same_twice():
    steady = {"delay": (0.1, 0.1), "noise": 0, "mount_offset": 0, "mount_angle": 0, "blur": 0, "shutter": 0}
    steady |= {"exposure": (1, 1), "white_balance": 0, "saturation": (1, 1), "tone": 0, "paint": 0, "boards": (1, 1)}
    camera = {"rooms": ["plain"], **steady}
    scenario = Scenario(teams=(2, 1), team="red", camera=camera, sensors=EXACT, randomisation={"push_speed": 0})
    env, world = Environment(scenario, 1, 5, Compute()), LiveWorld(scenario, 5, {}, {}, scripted=[])
    still = [frames[2] for _ in range(15) if (frames := world.step(playing=False, captured=[]).frames)]
    assert len({frame.tobytes() for frame in still}) == len(still) == 3
    world.commands[2] = [0, 2]
    for _ in range(8):
        env.step(torch.zeros(1, 2, 2), torch.tensor(world.commands[None, 2:]))
        for _ in range(env.robot.substeps):
            measured = world.step(playing=True, captured=[])
    expected = env.seen(1)["image"][0, 0].numpy().astype(int)
    assert abs(measured.frames[2] - expected).mean() < 0.1 < 1 < abs(still[0] - expected).mean()
