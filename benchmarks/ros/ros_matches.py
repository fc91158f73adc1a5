"""Matches through ROS beside `rondo eval`, and whether every log verifies.

The game, the teams and the arena are those that the policy trained with.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tqdm import trange

from rondo_assets import POLICIES
from rondo_core.policy_file import PolicyFile
from rondo_core.settings import write_yaml
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from rondo_sim.env.scenario import Scenario
from tests.ros.console import PATIENCE, Console, wait_for, winner
from tests.ros.processes import Processes


def locate(name: str) -> Path:
    shipped = POLICIES / f"{name}.onnx"
    return shipped if shipped.exists() else Path(name).resolve()


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", type=locate, default="pursuit", help="a file, or a shipped one such as soccer-2v2")
    parser.add_argument("--opponent", type=locate, help="likewise; by default, the scripted one")
    parser.add_argument("--matches", type=int, default=50)
    parser.add_argument("--episodes", type=int, default=500, help="of `rondo eval`")
    parser.add_argument(
        "--speed",
        type=float,
        help="of /clock, or 1 for real time; by default 3 on wheels, and 0.5 on legs or in the air. The simulator "
        "waits for no node, so it multiplies their delays",
    )
    parser.add_argument("--logs", type=Path, help="a new folder in which to keep the logs")
    arguments = parser.parse_args()
    policy, opponent = PolicyFile(arguments.policy), arguments.opponent or "scripted"
    spec = policy.spec
    speed = arguments.speed or (0.5 if spec.limits.poses or spec.limits.flight else 3)
    profile = (
        "crazyflie-standard" if spec.limits.flight and not importlib.util.find_spec("crazyflie_interfaces") else ""
    )
    if arguments.logs and arguments.logs.exists():
        parser.error(f"--logs: {arguments.logs} exists")
    side, other = ("red", "blue") if spec.game.name == "pursuit" and spec.team == "red" else ("blue", "red")
    files = {each.sha256: each for each in map(PolicyFile, filter(None, [arguments.policy, arguments.opponent]))}

    with tempfile.TemporaryDirectory() as folder:
        kept = (arguments.logs or Path(folder, "logs")).resolve()
        with Console() as console, Processes(console.domain, Path(folder)) as nodes:
            clock = {"speed": speed, "use_sim_time": speed != 1}
            nodes.launch("sim", policy=policy.path, opponent=opponent, profile=profile, logs=kept, **clock)
            simulator = nodes["/simulator"]
            wait_for(lambda: console.statuses["/recorder"] or simulator.poll(), "the simulator", 5 * PATIENCE)
            if simulator.poll():
                sys.exit(simulator.output)
            patience = PATIENCE + 3 * spec.game.seconds / speed
            matches = [console.play_match(patience) for _ in trange(arguments.matches, unit="match")]
        logs = [load_match([path]) for path in kept.glob("*.mcap")]
        credited = [{robot.policy_sha256 for robot in log.info.robots} & files.keys() for log in logs]
        checks = [[verify(log, files[sha]) for sha in hashes] for log, hashes in zip(logs, credited, strict=True)]

        recipe = Path(folder) / "recipe.yaml"
        values = {key: value for key, value in spec.provenance.recipe.items() if key in Scenario.model_fields}
        write_yaml(recipe, Scenario.model_validate(values | {"team": side}))
        rondo = [Path(sys.executable).with_name("rondo"), "eval", recipe, "--json", "--policy", policy.path]
        rondo += ["--opponent", opponent, "--episodes", str(arguments.episodes)]
        evaluation = json.loads(subprocess.check_output(rondo))

    verified = sum(bool(each) and all(check.passed for check in each) for each in checks)
    checks = [check for each in checks for check in each]
    winners = [winner(match) for match in matches]
    lengths = [match["events"][-1][0] - match["events"][0][0] for match in matches]
    figures = {
        "matches": len(matches),
        "speed": speed,
        "score": dict(zip(("blue", "red"), matches[-1]["score"], strict=True)) | {"drawn": matches[-1]["draws"]},
        "win_rate": winners.count(side) / len(matches),
        "loss_rate": winners.count(other) / len(matches),
        "draw_rate": winners.count("draw") / len(matches),
        "restarts": sum(event["kind"] == "restart" for match in matches for _, event in match["events"]),
        "undecided": winners.count(None),
        "mean_seconds": sum(lengths) / len(matches),
        **{f"eval_{key}": evaluation[key] for key in ("win_rate", "loss_rate", "draw_rate", "mean_seconds")},
        "logs": len(logs),
        "logs_verified": verified,
        "steps_checked": sum(check.steps_checked for check in checks),
        "steps_skipped": sum(check.steps_skipped for check in checks),
        "steps_stopped": sum(check.steps_stopped for check in checks),
        "max_difference": max(check.max_difference or 0 for check in checks),
    }
    print(json.dumps(figures, indent=2))
