import pytest

APART = [0j, 1.5 + 0j]


def test_readings_lag_by_the_delay(stage, hold):
    env = stage(APART, sensors={"delay": [0.15, 0.15]})
    hold(env, 20, red=(-0.2, 0))
    sensed, true = env.readings(0)["opponents"][0, 0, 0], env.truth(0)["opponents"][0, 0, 0]
    assert float(sensed[0] - true[0]) == pytest.approx(0.2 * 0.15, rel=0.05)
    assert sensed[2:].tolist() == pytest.approx([-0.2, 0, 1], abs=0.005)


def test_noise_and_dropout_are_as_large_as_asked(stage, hold):
    env = stage(APART, worlds=600, sensors={"position_noise": 0.01, "dropout": 0.3})
    hold(env, 10)
    assert float(env.readings(0)["walls"][:, 0, 0, 2].std()) == pytest.approx(0.01, rel=0.15)
    assert float((env.ages > 0.05).float().mean()) == pytest.approx(0.3, abs=0.05)
    assert float(env.truth(0)["walls"][:, 0, 0, 2].std()) < 1e-5


def test_an_obstacle_hides_the_evader_from_the_student_alone(stage, hold):
    env = stage([0j, 1j, 1.5 + 0j], obstacles=[0.7 + 0j])
    hold(env, 1)
    assert not env.readings(0)["opponents"][0, 0].any()
    assert env.readings(0)["opponents"][0, 1, 0, -1] == env.truth(0)["opponents"][0, 0, 0, -1] == 1


def test_nothing_of_the_last_episode_is_sensed_in_the_next(stage, hold):
    env = stage(APART, game={"seconds": 1}, sensors={"delay": [0.2, 0.2], "dropout": 0.5})
    hold(env, 11, blue=(0.2, 0), red=(0.2, 1))
    assert env.fresh.all()
    for name, values in env.truth(0).items():
        assert env.readings(0)[name].allclose(values, atol=1e-5), name
