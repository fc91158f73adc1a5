"""The GPU checks themselves, on a CPU: they pass what is right, and fail what is wrong."""

from benchmarks.gpu import bench, senses
from benchmarks.gpu.checks import result
from benchmarks.gpu.learner import Pupil

BENCH = bench.Bench("cpu", 8)


def test_the_update_must_equal_the_hosts(monkeypatch):
    assert result("update", BENCH)["detail"].startswith("within 0.0%")
    learn, turns = Pupil.learn, iter([1, 2])
    monkeypatch.setattr(Pupil, "learn", lambda pupil: [learn(pupil) for _ in range(next(turns))])
    assert "the weights differ" in result("update", BENCH)["detail"]


def test_a_wrong_neighbour_fails(monkeypatch):
    def reversed_indices(*arguments, nearest=senses.nearest):
        index, distance = nearest(*arguments)
        return index.flip(-1), distance

    assert result("neighbours", BENCH)["status"] == "passed"
    monkeypatch.setattr(senses, "nearest", reversed_indices)
    assert "neighbours' distances differ" in result("neighbours", BENCH)["detail"]


def test_without_warp_its_checks_are_skipped(monkeypatch):
    monkeypatch.setattr(bench, "find_spec", lambda name: None)
    assert {result(name, BENCH)["status"] for name in ("warp-op3", "camera", "rollout-pursuit")} == {"skipped"}
