"""How a rollout is dealt out for an update. A minibatch is whole sequences, for the students' memory."""

from typing import NamedTuple

import torch
from torch import Tensor

from rondo_policies.common import ranks


class Minibatch(NamedTuple):
    """Its figures are over all ranks, so that their mean loss is that of all their robots as one minibatch."""

    robots: Tensor
    """Indices, students first."""
    students: int
    steps: Tensor
    """How many were played, on the average rank."""
    student_steps: Tensor
    centre: Tensor
    spread: Tensor
    """The mean and the deviation of their advantages."""


def deal(advantages: Tensor, acted: Tensor, students: int, parts: int, epochs: int) -> list[Minibatch]:
    """Both tensors are `[time, robot]`. Ranks confer once, for all the minibatches."""
    robots, device, hands = acted.shape[1], acted.device, []
    for _ in range(epochs):
        order = torch.randperm(students, device=device)
        rest = students + torch.randperm(robots - students, device=device)
        for own, taught in zip(order.tensor_split(parts), rest.tensor_split(parts)[::-1], strict=True):
            hands.append((torch.cat([own, taught]), len(own)))
    played, is_student = advantages.double() * acted, torch.arange(robots, device=device) < students
    by_robot = torch.stack([acted.sum(0), acted.sum(0) * is_student, played.sum(0), played.square().sum(0)], 1)
    totals = ranks.stacked(torch.stack([by_robot[hand].sum(0) for hand, _ in hands])).sum(0)
    counts = totals[:, :2].clamp(min=1)
    centre, square = (totals[:, 2:] / counts[:, :1]).split(1, 1)
    figures = torch.cat([counts / ranks.count(), centre, (square - centre**2).relu().sqrt() + 1e-8], 1).float()
    return [Minibatch(*hand, *own) for hand, own in zip(hands, figures, strict=True)]
