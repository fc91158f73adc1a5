import pytest
import torch

from rondo_policies.algorithms.reward_scale import RewardScale


@pytest.mark.parametrize("unit", [0.001, 1, 500])
def test_discounted_sums_have_a_spread_of_1_whatever_the_unit(unit):
    scale, generator = RewardScale(0.8), torch.Generator().manual_seed(0)
    for _ in range(200):
        scaled = scale.scaled(unit * torch.randn(1000, generator=generator), torch.ones(1000, dtype=torch.bool))
    assert scaled.std() == pytest.approx((1 - 0.8**2) ** 0.5, rel=0.08)
