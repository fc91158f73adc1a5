"""MuJoCo's actuator delay, which neither USD nor Newton carries."""

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_sim.backends.delays import lags


class Delay:
    """`history` has MuJoCo's layout, so that filling an actuator's values means what it does there."""

    def __init__(self, model: mujoco.MjModel, delays: np.ndarray, device: str) -> None:
        """`delays` are `[world, actuator]`, in seconds."""
        samples, lag = model.actuator_history[:, 0], lags(model, delays)
        ages = np.arange(samples.max(initial=0))
        kept = ages < samples[:, None]
        # Two counters and the samples' times come before the values.
        places = (model.actuator_historyadr + 2 + samples)[:, None] + ages
        self._lag = torch.tensor(lag, dtype=torch.float32, device=device)[..., None]
        self._places = torch.tensor(places * kept, device=device)
        self._kept = [torch.tensor(each, device=device) for each in kept.nonzero()]
        """The actuator and the age of each value in `history`."""
        self.history = torch.zeros(len(delays), model.nhistory, device=device)

    def pass_through(self, ctrl: Tensor, substeps: int) -> Tensor:
        """What the actuators get in each substep while `ctrl` is held, `[substep, world, actuator]`."""
        line = torch.cat([ctrl[..., None].expand(-1, -1, substeps), self.history[:, self._places]], -1)
        actuators, ages = self._kept
        self.history[:, self._places[actuators, ages]] = line[:, actuators, ages]
        when = self._lag + torch.arange(substeps - 1, -1, -1, device=ctrl.device)
        newer, older = (line.gather(-1, whole.long()) for whole in (when.floor(), when.ceil()))
        return torch.lerp(newer, older, when.frac()).permute(2, 0, 1)
