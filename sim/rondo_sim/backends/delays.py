"""MuJoCo's actuator delay, for the backends that apply it themselves."""

import mujoco
import numpy as np

from rondo_core.errors import RondoError

CUBIC = 2
SAME_TIME = 1e-6
"""Seconds."""


def lags(model: mujoco.MjModel, delays: np.ndarray) -> np.ndarray:
    """From delays `[world, actuator]` in seconds to the ages of the controls that arrive, in physics steps."""
    samples, interpolation = model.actuator_history.T
    if (interpolation == CUBIC).any():
        raise RondoError("only MuJoCo's own backends can interpolate a delayed control cubically; use interp='linear'")
    # The newest sample is a step old, so any delay at all lasts for one.
    lag = np.where(delays > 0, np.maximum(delays / model.opt.timestep, 1), 0).clip(max=samples)
    return np.where(interpolation > 0, lag, np.ceil(lag - SAME_TIME / model.opt.timestep))
