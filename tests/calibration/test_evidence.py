"""The intervals' arithmetic, on linear problems whose true answer is zero."""

import numpy as np
import pytest
from scipy import signal

from rondo_calibration.dynamics.evidence import Evidence

FREE = np.ones(2, bool)


def solved(slopes, errors, nuisances=()):
    """The least-squares answer, and its half widths."""
    answer = np.linalg.lstsq(slopes.reshape(-1, 2), errors.ravel())[0]
    evidence = Evidence(slopes @ answer - errors, slopes, np.reshape(nuisances, (-1, 2, *errors.shape)))
    return answer, evidence.half_widths(FREE)


def smooth(rng, *shape):
    """Each sample is much like the last."""
    return signal.lfilter([0.4], [1, -0.9], rng.normal(size=shape), axis=1)


@pytest.mark.parametrize("leaps", [False, True], ids=["even", "a few segments carry it"])
def test_correlated_errors_are_covered_nine_times_in_ten_and_not_by_far(leaps):
    rng, trials = np.random.default_rng(0), []
    for _ in range(300):
        sizes = np.where(leaps & (np.arange(16) % 5 > 0), 0.1, 1.0)[:, None, None]
        trials.append(solved(sizes[..., None] * smooth(rng, 16, 14, 3, 2), sizes * smooth(rng, 16, 14, 3)))
    answers, widths = np.moveaxis(trials, 1, 0)
    assert (abs(answers) <= widths).mean() >= 0.9
    assert np.median(widths) < 2 * 1.96 * answers.std()


def test_an_error_that_recurs_does_not_average_out_in_a_long_log():
    rng, trials = np.random.default_rng(0), []
    for _ in range(200):
        motions = rng.integers(12, size=300)
        slopes, lacking = smooth(rng, 12, 14, 3, 2)[motions], smooth(rng, 12, 14, 3)[motions]
        trials.append(solved(slopes, 0.3 * lacking + 0.3 * rng.normal(size=lacking.shape)))
    answers, widths = np.moveaxis(trials, 1, 0)
    assert (abs(answers) <= widths).mean() >= 0.9


def test_a_nuisance_that_looks_like_a_parameter_widens_that_one_by_its_bias():
    slopes = np.random.default_rng(0).normal(size=(100, 14, 3, 2))
    ends = [-0.5 * slopes[..., 0], 2 * slopes[..., 0]]
    _, widths = solved(slopes, 1e-3 * np.random.default_rng(1).normal(size=(100, 14, 3)), [ends])
    assert widths == pytest.approx([2, 0], abs=0.04)
