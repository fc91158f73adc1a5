"""The collision barrier on a pace."""

import pytest
import torch

from rondo_policies.adapters.barrier import safe_pace
from rondo_sim.robots.loading import RobotChoice, load_robot
from tests.policies.kinds import small_run
from tests.policies.runs import world

LEGS = load_robot(RobotChoice(name="op3")).legs


@pytest.mark.parametrize("mate", [(3, 0, 1), (-0.5, 0, 1), (0.3, 0, 0)], ids=["far", "behind", "absent"])
def test_a_teammate_that_is_not_in_the_way_changes_nothing(mate):
    pace, (x, y, there) = torch.tensor([[0.8, 0.1, -0.4]]), mate
    assert torch.equal(safe_pace(pace, {"teammates": torch.tensor([[[x, y, 0, 0.0, there]]])}, LEGS, 0.2), pace)


def test_a_robot_with_no_teammates_keeps_its_pace():
    pace = torch.tensor([[0.8, 0.1, -0.4]])
    assert torch.equal(safe_pace(pace, {"teammates": torch.zeros(1, 0, 5)}, LEGS, 0.2), pace)


@pytest.mark.slow
@pytest.mark.parametrize("on", [True, False])
@torch.no_grad()
def test_teammates_that_walk_at_each_other_touch_only_without_it(on):
    changes = f"barrier.on_legs={on}", "worlds=4", "warm_start=op3-soccer", "fallen_starts=0", "league.latest=0"
    run = small_run("team on legs", *(f"training.{each}" for each in (*changes, "league.pool=0")))
    env, view, policy = world(run), run.runners[0].env._view, run.runners[0].policy
    state, nearest = torch.zeros(8, policy.state_size), torch.full((4,), torch.inf)
    env.steps[:] = 0
    for _ in range(280):
        action, state = policy.act(view.parts, state, view.parts["keep"])
        mate = env.truth(0)["teammates"][:, :, 0, :2]
        turn = 3 * torch.atan2(mate[..., 1], mate[..., 0])
        twists = torch.stack([0.6 * (turn.abs() < 2), 0 * turn, turn], -1)
        action[:, -3:] = view.actions(twists)[:, -3:]
        env.step(view.commands(action), env.commands[:, 2:])
        view.observe()
        nearest = nearest.minimum(mate[:, 0].norm(dim=-1))
    assert nearest.min() > 0.26 if on else nearest.median() < 0.24
