import math

import mujoco
import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from rondo_assets import ROBOTS
from rondo_core.errors import RondoError
from rondo_core.settings import validate
from rondo_sim.backends import Compute
from rondo_sim.common import quaternions
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.simple import Idle
from rondo_sim.run.evaluation import evaluate

EXACT = {
    "randomisation": {"joint_offset": 0, "payload": 0, "push_speed": 0, "command_delay": [0.025, 0.025]},
    "sensors": dict.fromkeys(
        ["joint_noise", "joint_delay", "gyro_noise", "gyro_bias", "accelerometer_noise", "imu_angle", "imu_offset"], 0
    )
    | {"imu_lag": 0, "accelerometer_bias": 0, "accelerometer_range": 1000},
}


def op3(game, worlds=1, backend="mujoco", robot=None, **changes):
    values = {key: EXACT.get(key, {}) | changes.get(key, {}) for key in {*EXACT, *changes}}
    scenario = Scenario.model_validate(values | {"game": game, "robot": {"name": "op3"} | (robot or {})})
    return Environment(scenario, worlds, 0, Compute(backend))


def hold(env, steps, **targets):
    blue, red = (Idle(env, team).act() for team in (0, 1))
    for joint, angle in targets.items():
        blue[..., env.robot.drive.names.index(joint)] = angle
    return [env.step(blue, red) for _ in range(steps)]


def test_quaternions_agree_with_scipy():
    first, second = Rotation.random(20, rng=0), Rotation.random(20, rng=1)
    small, vectors = Rotation.from_rotvec(second.as_rotvec() / 100), np.random.default_rng(0).normal(size=(20, 3))

    def ours(rotation):
        return torch.tensor(rotation.as_quat(scalar_first=True))

    assert np.allclose((quaternions.product(ours(first), ours(second)) * ours(first * second)).sum(1).abs(), 1)
    assert np.allclose(quaternions.unrotate(ours(first), torch.tensor(vectors)), first.inv().apply(vectors))
    assert np.allclose(quaternions.turned(ours(first), -ours(first * small)), small.as_rotvec(), atol=1e-5)


def test_it_reads_only_what_the_real_robot_publishes_and_stands_in_its_stance():
    env = op3({"name": "walk"})
    assert not any(outcome.ended for outcome in hold(env, 60))
    readings = env.readings(0)
    assert set(readings) == {"joint_angles", "gyro", "accelerometer", "last_command", "twist", "shirt"}
    assert readings["accelerometer"][0, 0].norm() == pytest.approx(9.81, abs=0.1)
    assert env.state.posture.standing.all()
    assert env.state.posture.height.item() == pytest.approx(env.robot.legs.height, abs=0.004)


def test_the_imu_gives_the_means_of_mujocos_own_sensors(monkeypatch):
    def build(spec, config):
        for kind in (mujoco.mjtSensor.mjSENS_GYRO, mujoco.mjtSensor.mjSENS_ACCELEROMETER):
            spec.add_sensor(name=kind.name, type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="blue1/imu")

    monkeypatch.setattr("rondo_sim.tasks.getup.task.GetUp.build", build)
    env = op3({"name": "getup"}, robot={"substeps": 12})
    batch, turned = env.simulation.backend.batch, 0
    for _ in range(30):
        hold(env, 1, l_hip_pitch=-1.5, l_sho_roll=0, r_knee=-2)
        model, data, samples, frames = batch.get_model(0), batch.get_data(0), [], []
        for _ in range(12):
            mujoco.mj_step(model, data)
            samples.append(data.sensordata.copy())
            frames.append(data.site("blue1/imu").xmat.reshape(3, 3).copy())
        hold(env, 1, l_hip_pitch=-1.5, l_sho_roll=0, r_knee=-2)
        gyros, forces = np.split(np.array(samples), 2, 1)
        # The force is along the axes that the IMU has as the step ends.
        force = frames[-1].T @ np.einsum("tij,tj->i", frames, forces) / len(frames)
        # MuJoCo samples before it integrates, so its gyro is a substep behind the motion.
        mujoco.mj_forward(model, data)
        gyro = np.mean([*gyros[1:], data.sensordata[:3]], 0)
        assert np.allclose(env.readings(0)["gyro"][0, 0], gyro, atol=0.15)
        assert np.allclose(env.readings(0)["accelerometer"][0, 0], force, atol=0.4)
        turned = max(turned, np.abs(gyro).max())
    assert turned > 1


def test_a_joint_whose_zero_is_off_reads_its_target_and_stands_elsewhere():
    env = op3({"name": "walk"}, worlds=8, randomisation={"joint_offset": 0.05})
    hold(env, 20, head_pan=0.5)
    assert torch.allclose(env.readings(0)["joint_angles"][..., 0], torch.tensor(0.5), atol=0.005)
    assert 0.01 < (env.state.posture.angles[..., 0] - 0.5).abs().max() < 0.055


def test_a_robot_holds_its_pose_until_its_first_command_arrives():
    env = op3({"name": "getup"}, worlds=6)
    before = env.state.posture.angles
    hold(env, 1)
    assert (env.state.posture.angles - before).abs().max() < 0.02
    hold(env, 3)
    assert (env.state.posture.angles - before).abs().max() > 0.15


def test_getting_up_begins_at_rest_on_the_front_the_back_and_both_sides_and_lying_there_loses():
    env = op3({"name": "getup", "seconds": 0.5}, worlds=60)
    x, y, z = env.state.posture.up[:, 0].T
    assert z.max() < 0.6 and min((side > 0.7).sum() for side in (x, -x, y, -y)) >= 3
    scores = evaluate(env.scenario, "none", "none", 12, 0, Compute())
    assert (scores.loss_rate, scores.mean_seconds, scores.figures["win_rate_back"]) == (1, 0.5, 0)


def test_a_fall_ends_a_walk_and_costs_more_than_it_could_still_earn_in_that_step():
    outcomes = hold(op3({"name": "walk"}), 60, l_ank_pitch=1.2, r_ank_pitch=-1.2)
    fall = next(outcome for outcome in outcomes if outcome.ended)
    assert fall.result == -1 and fall.terminated and fall.reward < -1


def test_a_robot_that_stands_still_has_no_speed_and_an_error_as_large_as_its_twists():
    env = op3({"name": "walk", "seconds": 2.5, "twist_seconds": 1000}, worlds=40)
    hold(env, 80)
    wanted = env.readings(0)["twist"][:, 0]
    error, _ = env.task.figures(env.fresh)["tracking_error"]
    assert torch.allclose(error, wanted[:, :2].norm(dim=1), atol=0.02)
    figures = evaluate(env.scenario, "none", "none", 40, 0, Compute()).figures
    assert abs(figures["speed"]) < 0.01 and figures["fall_rate"] == 0


@pytest.mark.parametrize("substeps", [3, 12])
@pytest.mark.parametrize("restitution", [0.4, 0.6])
def test_the_ball_bounces_as_much_as_it_is_set_to_at_any_time_step(substeps, restitution):
    bounce = {"ball_bounce": [restitution] * 2, "ball_friction": [0.05, 0.05], "ball_rolling": [0, 0]}
    env = op3({"name": "soccer"}, worlds=5, robot={"substeps": substeps}, randomisation=bounce)
    simulation, wall = env.simulation, env.scenario.arena.size[1] / 2
    # In the air and without spin, from places that meet the wall at different moments of a step.
    simulation.put_object("ball", env.fresh, 1j * (wall - 0.1 - torch.arange(5) / 300), torch.zeros(5) * 1j)
    simulation.backend.qpos[:, -5], simulation.backend.qvel[:, -5] = 0.5, 2
    hold(env, 6)
    assert -env.state.velocity[:, -1].imag.mean() / 2 == pytest.approx(restitution, abs=0.08)


def test_a_model_with_other_actuators_and_mujocos_default_contacts_is_matched_by_joint_name(tmp_path):
    spec = mujoco.MjSpec.from_file(str(ROBOTS / "op3.xml"))
    for geom in spec.geoms:
        geom.contype = geom.conaffinity = int(geom.contype > 0)
    for actuator, joint in zip(spec.actuators, [each.target for each in spec.actuators][::-1], strict=True):
        actuator.target = joint
    (tmp_path / "other.xml").write_text(spec.to_xml())
    envs = [op3({"name": "walk"}, robot=robot) for robot in ({}, {"mjcf": str(tmp_path / "other.xml")})]
    for env in envs:
        hold(env, 20, head_pan=0.5, r_el=-1)
    assert torch.allclose(*(env.state.posture.angles for env in envs), atol=0.02)


def test_the_stance_and_the_limits_are_their_own_mirror_images():
    legs, model = op3({"name": "walk"}).robot.legs, mujoco.MjModel.from_xml_path(str(ROBOTS / "op3.xml"))
    data = mujoco.MjData(model)
    for key in ("stance", "crouch", "lift", "forward", "aside", "turn"):
        for name, angle in zip(legs.names, legs.pose(key), strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(model, data)
        for link in ("el", "ank_roll"):
            assert np.allclose(data.body(f"l_{link}_link").xipos * [1, -1, 1], data.body(f"r_{link}_link").xipos)
    for name, (low, high) in zip(legs.names, legs.ranges, strict=True):
        assert model.joint(name).range[0] <= low < high <= model.joint(name).range[1] < math.pi


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"game": {"name": "walk"}}, "robot on legs"),
        ({"robot": {"name": "op3"}}, "played on wheels"),
        ({"game": {"name": "getup"}, "robot": {"name": "go2"}}, "two legs"),
        ({"game": {"name": "kick"}, "robot": {"name": "go2"}}, "two legs"),
        ({"game": {"name": "getup"}, "robot": {"name": "op3"}, "teams": [2, 0]}, "one robot"),
        ({"game": {"name": "soccer"}, "robot": {"name": "op3"}, "opponent_speed": 2}, "speed of wheels"),
    ],
)
def test_a_game_that_does_not_suit_the_robot_is_refused(values, message):
    with pytest.raises(RondoError, match=message):
        validate(Scenario, values, "recipe")


def test_the_imu_can_be_later_than_a_control_step_while_the_joints_are_not():
    prompt, late = (op3({"name": "walk"}, sensors={"imu_lag": lag}) for lag in (0, 0.05))
    gyros = []
    for _ in range(8):
        for env in (prompt, late):
            hold(env, 1, l_hip_pitch=-1)
        gyros.append([env.readings(0)["gyro"] for env in (prompt, late)])
    assert torch.equal(*(env.readings(0)["joint_angles"] for env in (prompt, late)))
    assert all(torch.allclose(now[1], then[0], atol=1e-5) for then, now in zip(gyros, gyros[2:], strict=False))
    assert gyros[-1][0].abs().max() > 0.1


def test_each_accelerometer_has_a_bias_of_its_own():
    biased, exact = (op3({"name": "walk"}, 64, sensors={"accelerometer_bias": bias}) for bias in (0.5, 0))
    errors = (biased.readings(0)["accelerometer"] - exact.readings(0)["accelerometer"]).abs()
    assert 0.45 < errors.max() <= 0.5 and errors.mean() == pytest.approx(0.25, abs=0.04)


def test_joint_velocities_are_read_where_the_robot_publishes_them():
    env = op3({"name": "walk"}, robot={"name": "go2"}, sensors={"joint_velocity_noise": 0})
    hold(env, 3, FL_calf_joint=-2.2)
    dof = env.simulation.scene.model.joint("blue1/FL_calf_joint").dofadr[0]
    read = env.readings(0)["joint_velocities"][0, 0, env.robot.drive.names.index("FL_calf_joint")]
    assert read == pytest.approx(env.simulation.backend.qvel[0, dof].item()) and read < -1


def test_only_a_robot_on_its_side_is_charged_for_that():
    env = op3({"name": "getup"}, 48, rewards={"side": 1})
    charged = -hold(env, 1)[0].terms[env.term_names.index("side"), :, 0] / env.period
    rolled = env.state.posture.up[:, 0, 1].abs().asin()
    assert (charged[rolled < 0.5] == 0).all() and (charged[rolled > 1.2] > 0.85).all()
    assert (rolled < 0.5).any() and (rolled > 1.2).any()


def test_a_zero_in_place_of_the_robots_own_bias_is_kept_when_the_scenario_is_stored():
    scenario = op3({"name": "walk"}).scenario
    assert Scenario.model_validate(scenario.model_dump(mode="json")).sensors.accelerometer_bias == 0
