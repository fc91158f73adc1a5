"""The excitation routine against the simulator's live world, without ROS: the real supervisor, on a made-up clock."""

from pathlib import Path
from typing import Any

import numpy as np

from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_ros.control.exciter import Exciter
from rondo_ros.recording.recording import Recording
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.firmware import CrazyflieFirmware
from rondo_sim.run.ball_launcher import BallLauncher
from rondo_sim.run.live import LiveWorld, Measurement
from tests.deploy_ros import messages
from tests.deploy_ros.drivers import supervise


class _Drone(CrazyflieFirmware):
    """The simulator's firmware, as the supervisor's driver."""

    listening = True
    send = CrazyflieFirmware.follow

    def call(self, service: str) -> None:
        self.armed |= service == "arm"

    def answered(self) -> bool:
        return True


def rehearse(
    policy: Path, folder: Path, changes: dict[str, Any], seed: int = 0, tracked: bool = True, **options: Any
) -> Path:
    """`changes` to the simulated recipe make the plant. Returns the log."""
    deployment = Deployment(Options(policy=str(policy), namespace="blue1", excite=True, **options))
    spec = deployment.lineup.lead.spec
    drone = _Drone() if spec.limits.flight else None
    supervisor = supervise(deployment, "blue1", drone, Exciter)
    recipe = spec.provenance.recipe
    scenario = Scenario.model_validate(recipe | deployment.match_config.model_dump() | {"teams": (1, 0)} | changes)
    world = LiveWorld(scenario, seed, {0: (-0.3, 0, 0)}, {}, [], {0: drone} if drone else None)
    launcher = BallLauncher(world, deployment.area, 1.0, seed)
    recording = Recording(folder, "blue1", deployment.match_info([deployment.entrant("blue1")]))
    substeps = round(deployment.period / world.timestep)
    for step in range(1, round(1.5 * deployment.options.seconds / deployment.period) + 100):
        now = 1 + step * deployment.period
        launcher.tick(now)
        for left in reversed(range(substeps)):
            measured = world.step(True, [])
            _publish(supervisor, measured, now - left * world.timestep, tracked, lossless=step == 1)
        if step == 1:
            supervisor.bodies.update()
            supervisor.arm(now, now)
        supervisor.watchdog_heard = now
        decision = supervisor.step(now, now)
        if drone and supervisor.armed:
            supervisor.platform.send(decision.command)
        elif not drone:
            world.commands[0] = decision.command
        recording.follow(supervisor.match, now, supervisor.bodies.poses(now))
        recording.decision("blue1", now, decision)
        if not supervisor.armed:
            break
    recording.close(supervisor.match, now)
    assert supervisor.finished, supervisor.fault
    return recording.path


def _publish(supervisor: Exciter, measured: Measurement, now: float, tracked: bool, lossless: bool) -> None:
    """What the simulator node would send after a physics step."""
    received, stamps = measured.received | lossless, now - measured.age.astype(float)
    for body, stream in enumerate(supervisor.tracked.values() if tracked else ()):
        place, (height, *orientation) = measured.position[body], measured.attitudes[body].tolist()
        if received[body]:
            stream.receive(messages.spatial_pose(stamps[body], (place.real, place.imag, height), orientation), now)
    own = {name: values[0] for name, values in measured.readings.items()}
    if "joint_angles" in supervisor.sensors:
        joints = supervisor.hardware.spec.outputs[0].columns
        supervisor.sensors["joint_angles"].receive(messages.angles(now, joints, own["joint_angles"]), now)
        for name in ("gyro", "accelerometer"):
            supervisor.sensors[name].receive(messages.imu(now, own["gyro"], own["accelerometer"]), now)
    elif received[0] and supervisor.sensors:
        left, right = own["odometry"][0] + own["odometry"][1] * np.array([-0.08, 0.08])
        wheels = messages.joints(stamps[0], wheel_left_joint=left, wheel_right_joint=right)
        supervisor.sensors["odometry"].receive(wheels, now)
