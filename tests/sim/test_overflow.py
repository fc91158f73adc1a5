"""mujoco-warp's buffers are of a fixed size, and its worlds share the one for contacts."""

import mujoco
import pytest
import torch

from rondo_sim.backends import warp
from rondo_sim.backends.batch import BatchBackend

pytestmark = pytest.mark.slow
BALLS = 40
MODEL = mujoco.MjModel.from_xml_string(
    '<mujoco><worldbody><geom type="plane" size="50 50 1"/>'
    + "".join(f'<body pos="{index} 0 .1"><freejoint/><geom size=".1"/></body>' for index in range(BALLS))
    + "</worldbody></mujoco>"
)


def rolled(backend, heap=False):
    """Three steps, with every ball of the first world in one `heap`."""
    backend.qvel[:, ::6] = 1
    if heap:
        backend.qpos[0].view(BALLS, 7)[:, :2] = 0.05 * torch.rand(BALLS, 2, generator=torch.Generator().manual_seed(0))
    for _ in range(3):
        backend.step(4)
    return backend.qpos.double()


@pytest.fixture
def cramped(monkeypatch):
    monkeypatch.setattr(warp, "shared_contacts", lambda *_: 2 * BALLS)


@pytest.mark.parametrize("retries", [True, False], ids=["as on a cpu", "as on cuda"])
def test_a_heap_in_one_world_leaves_the_others_as_mujoco_has_them(caplog, retries):
    backend = warp.WarpBackend(MODEL, 3, {}, "cpu")
    backend._retries = retries
    qpos = rolled(backend, heap=True)
    torch.testing.assert_close(qpos[1:], rolled(BatchBackend(MODEL, 2, {})), atol=1e-4, rtol=0)
    assert qpos[0].isnan().all() and caplog.text.count("out of room for constraints in a world") == 1


def test_a_step_that_overflows_is_taken_again_with_more_room(cramped, caplog):
    qpos = rolled(warp.WarpBackend(MODEL, 5, {}, "cpu"))
    torch.testing.assert_close(qpos, rolled(BatchBackend(MODEL, 5, {})), atol=1e-4, rtol=0)
    assert not caplog.text


def test_where_a_step_cannot_wait_the_worlds_fail_once_and_aloud(cramped, caplog):
    backend = warp.WarpBackend(MODEL, 3, {}, "cpu")
    backend._retries = False
    backend.step(4)
    assert backend.qpos.isnan().all() and "out of room for contacts" in caplog.text
    backend.reset(torch.ones(3, dtype=torch.bool))
    torch.testing.assert_close(rolled(backend), rolled(BatchBackend(MODEL, 3, {})), atol=1e-4, rtol=0)
