"""What the simulator node's world adds to training's readings, and the robots that its recipe has fail."""

import numpy as np
import pytest

from rondo_sim.env.scenario import Scenario
from rondo_sim.run.live import LiveWorld

CALM = {"push_speed": 0}


def test_a_burgers_imu_feels_the_circle_that_it_drives():
    scenario = Scenario(teams=(1, 1), arena={"obstacles": 0}, randomisation=CALM)
    world = LiveWorld(scenario, 0, {0: (0, 0, 0)}, {}, [])
    world.commands[0] = 0.1, 1.0
    samples = [world.step(True, []) for _ in range(150)][50:]
    gyro, force = (np.mean([each.readings[name][0] for each in samples], 0) for name in ("gyro", "accelerometer"))
    turn_rate = np.diff(np.unwrap(np.angle([each.heading[0] for each in samples]))).mean() / world.timestep
    assert gyro == pytest.approx([0, 0, turn_rate], abs=0.04) and turn_rate > 0.8
    assert force == pytest.approx([0, 0.1 * turn_rate, 9.81], abs=0.1)
    assert np.std([each.attitudes[0, 0] for each in samples]) == pytest.approx(0.003, rel=0.3)


def test_the_recipes_share_of_robots_fails_early_in_a_match_and_none_before_it():
    values = {"teams": (4, 1), "arena": {"obstacles": 0}, "game": {"seconds": 10}, "randomisation": CALM}
    world = LiveWorld(Scenario(**values, failures=0.5), 0, {}, {}, [])
    world.commands[:4] = 0, 1.0

    def turning(playing):
        for _ in range(70):
            measured = world.step(playing, [])
        return int((measured.readings["odometry"][:4, 1] > 0.5).sum())

    assert (turning(False), turning(True)) == (4, 2)
