import json
from pathlib import Path

from rondo_launch import train

CAR = "--embodiment", "car/car.py:Car"


def test_it_passes_its_check_only_with_a_driver_that_steers(rondo):
    code, out, _ = rondo("check", "car/car.yaml", "--profile", "car/profile.yaml", *CAR)
    assert code == 0 and out.count(" ok ") == 7
    assert "name it with --embodiment" in rondo("check", "car/car.yaml")[2]
    Path("car/car.py").write_text(Path("car/car.py").read_text().replace("= 0.12,", "= 0.06,"))
    code, out, _ = rondo("check", "car/car.yaml", *CAR)
    assert code == 1 and "told to turn left at 1.12 rad/s" in out


def test_it_trains_exports_plays_and_replays(rondo):
    policy = train("car/pursuit.yaml", out="run", settings={"training": {"samples": 1, "worlds": 4}})
    assert rondo("play", "car/pursuit.yaml", "--policy", "run", "--seconds", 3, "-o", "a.mcap")[0] == 0
    _, out, _ = rondo("replay", "a.mcap", "--json", "--verify", policy, "--spec", "car/car.yaml")
    assert json.loads(out)["verification"]["passed"]


def test_its_check_finds_odometry_that_lies(rondo):
    Path("car/car.py").write_text(Path("car/car.py").read_text().replace("stack([speed,", "stack([-speed,"))
    assert "its odometry says that it does move forwards at -0.28 m/s" in rondo("check", "car/car.yaml", *CAR)[1]
