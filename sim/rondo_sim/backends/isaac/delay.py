"""MuJoCo's actuator delay, which neither USD nor Newton carries."""

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError

CUBIC = 2
SAME_TIME = 1e-6
"""Seconds."""


class Delay:
    """`history` has MuJoCo's layout, so that filling an actuator's values means what it does there."""

    def __init__(self, model: mujoco.MjModel, delays: np.ndarray, device: str) -> None:
        """`delays` are `[world, actuator]`, in seconds."""
        samples, interpolation = model.actuator_history.T
        if (interpolation == CUBIC).any():
            raise RondoError("the isaac backend cannot interpolate a delayed control cubically; use interp='linear'")
        # The newest sample is a step old, so any delay at all lasts for one.
        lag = np.where(delays > 0, np.maximum(delays / model.opt.timestep, 1), 0).clip(max=samples)
        lag = np.where(interpolation > 0, lag, np.ceil(lag - SAME_TIME / model.opt.timestep))
        ages = np.arange(samples.max(initial=0))
        kept = ages < samples[:, None]
        # Two counters and the samples' times come before the values.
        places = (model.actuator_historyadr + 2 + samples)[:, None] + ages
        self._lag = torch.tensor(lag, dtype=torch.float32, device=device)[..., None]
        self._kept, self._places = torch.tensor(kept, device=device), torch.tensor(places * kept, device=device)
        self.history = torch.zeros(len(delays), model.nhistory, device=device)

    def pass_through(self, ctrl: Tensor, substeps: int) -> Tensor:
        """What the actuators get in each substep while `ctrl` is held, `[substep, world, actuator]`."""
        line = torch.cat([ctrl[..., None].expand(-1, -1, substeps), self.history[:, self._places]], -1)
        self.history[:, self._places[self._kept]] = line[..., :-substeps][:, self._kept]
        when = self._lag + torch.arange(substeps - 1, -1, -1, device=ctrl.device)
        newer, older = (line.gather(-1, whole.long()) for whole in (when.floor(), when.ceil()))
        return torch.lerp(newer, older, when.frac()).permute(2, 0, 1)
