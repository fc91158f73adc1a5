"""Where robots and ball stand as soccer begins, drawn on a jittered grid so that nothing overlaps."""

import math

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.games.soccer import Pitch
from rondo_sim.common.arrays import uniform
from rondo_sim.tasks.placement import coarsened
from rondo_sim.world.state import Layout

GAP = 0.5
"""The least free space between two robots, in robot radii."""


class KickOff:
    def __init__(self, pitch: Pitch, teams: tuple[int, int], robot_radius: float, generator: torch.Generator) -> None:
        self._teams, self._generator = teams, generator
        need = (2 + GAP) * max(robot_radius, pitch.rules.ball_radius)
        depth, width = pitch.goal_line - pitch.circle, 2 * pitch.touchline
        # Blue's half short of the centre circle, and the whole pitch.
        self._half = self._grid(-pitch.circle - depth / 2, depth, width, need)
        self._whole = self._grid(0, 2 * pitch.goal_line, width, need)
        if max(teams) > len(self._half[0]) or sum(teams) >= len(self._whole[0]):
            raise RondoError(
                f"teams {list(teams)} do not fit on the pitch, which has room for {len(self._half[0])} a side; "
                "enlarge arena.size, or leave it out to have the pitch scaled to the teams"
            )

    def draw(self, worlds: int) -> Layout:
        """The ball on the centre spot. Red's formation is blue's, mirrored or turned, so neither starts ahead."""
        blues, reds = self._teams
        blue = self._places(worlds, max(self._teams), *self._half)
        red = torch.where(self._uniform(worlds, 1) > 0, -blue, -blue.conj())
        return self._facing_anywhere(torch.cat([blue[:, :blues], red[:, :reds], 0 * blue[:, :1]], 1))

    def scatter(self, worlds: int) -> Layout:
        return self._facing_anywhere(self._places(worlds, sum(self._teams) + 1, *self._whole))

    def _grid(self, middle: float, length: float, width: float, need: float) -> tuple[Tensor, complex]:
        """The centres of cells at least `need` across, and how far from one a body may stand along x and y."""
        nx, ny = (max(0, int(side / need)) for side in (length, width))
        counts = coarsened(nx, ny, sum(self._teams) + 1)
        cell = [side / max(count, 1) for side, count in zip((length, width), counts, strict=True)]
        x, y = (torch.arange(count, device=self._generator.device) - (count - 1) / 2 for count in counts)
        return (middle + x[:, None] * cell[0] + 1j * y * cell[1]).flatten(), complex(cell[0] - need, cell[1] - need) / 2

    def _places(self, worlds: int, count: int, centres: Tensor, slack: complex) -> Tensor:
        cells = self._uniform(worlds, len(centres)).topk(count).indices
        x, y = self._uniform(2, worlds, count)
        return centres[cells] + torch.complex(x * slack.real, y * slack.imag)

    def _facing_anywhere(self, position: Tensor) -> Layout:
        heading = torch.exp(1j * math.pi * self._uniform(*position.shape))
        return Layout(position, heading, obstacles=position[:, :0], velocity=torch.zeros_like(position))

    def _uniform(self, *shape: int) -> Tensor:
        return 2 * uniform(self._generator, *shape) - 1
