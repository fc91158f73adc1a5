"""The scripted evader. It knows where everyone is, whatever stands in the way."""

import torch
from torch import Tensor

from rondo_sim.environment import BLUE, RED, Environment
from rondo_sim.players.steering import Fan, by_column

P = dict(
    horizon=3.5,
    clearance=0.03,
    relax=0.05,
    mean=0.3,
    open=0.3,
    turn=0.03,
    free=0.2,
    lead=0.4,
    gain=5.0,
    cap=0.8,
    chase=1.0,
)


class ScriptedEvader:
    """Plays a straight run in every direction forward in time, against pursuers that do their best to cut it off.

    A run that ends at a wall is played on to the horizon all the same. So hiding in a corner scores worse and
    worse as pursuers close in, and the evader breaks out through the widest gap while there still is one.
    """

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._fan = Fan(env.drives[RED], env.robot.radius + P["clearance"], env.device)
        self._times = (
            P["horizon"] * torch.tensor([0.12, 0.28, 0.48, 0.72, 1.0], device=env.device)[:, None, None]
        )

    def act(self) -> Tensor:
        fan, drive, truth = self._fan, self._env.drives[RED], self._env.truth(RED)
        free = torch.minimum(fan.to_walls(truth), fan.to_discs(*by_column(truth["obstacles"])))
        # [time, direction, robot]
        run = torch.minimum(
            ((self._times - fan.turn.abs() / drive.max_turn_rate) * drive.max_speed).clamp(min=0), free
        )
        x, y, vx, vy, present = by_column(truth["opponents"])[:, :, None]
        x, y = torch.where(present > 0, x + P["lead"] * vx, 1e3), y + P["lead"] * vy
        dx, dy = run * fan.x - x, run * fan.y - y
        margin = (dx * dx + dy * dy).amin(0).sqrt() - self._times * self._env.drives[BLUE].max_speed * P[
            "chase"
        ]

        towards_x, towards_y, to_walls = by_column(truth["walls"])
        at_end = to_walls - run[-1] * (towards_x * fan.x + towards_y * fan.y)
        cramped = (0.7 - at_end).clamp(min=0).sum(0)
        score = (
            (margin + P["relax"] * self._times).amin(0).clamp(max=P["cap"])
            + P["mean"] * margin.mean(0)
            - P["open"] * cramped
            + P["free"] * free.clamp(max=1.0)
            - P["turn"] * fan.turn.abs()
        )
        return fan.drive(score, P["gain"]).unflatten(0, (self._env.worlds, -1))
