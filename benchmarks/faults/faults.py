"""How soon injected faults stop a robot, and whether fair play ever does.

Times are simulated, so they leave out DDS and do not depend on the computer.
The policies are the shipped ones, but for the G1's.
"""

import argparse
import json
import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from typing import Any

import numpy as np
from tqdm import tqdm

from benchmarks.faults.injections import FAULTS
from benchmarks.faults.trials import MATCHES, play


def summary(results: list[dict[str, Any]]) -> dict[str, Any]:
    """A latent fault whose robot never moved has no time."""
    times = [each["seconds"] for each in results if each["seconds"] is not None]
    stopped = [each for each in times if each < math.inf]
    return {
        "faults": len(results),
        "never_mattered": len(results) - len(times),
        "missed": len(times) - len(stopped),
        "over_1_s": sum(each > 1 + 1e-6 for each in times),
        "median_s": round(float(np.median(stopped)), 3) if stopped else None,
        "slowest_s": round(max(stopped), 3) if stopped else None,
        "furthest_m": max((each["metres"] for each in results), default=None),
    }


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=60, help="of fair play")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=FAULTS, default=list(FAULTS), metavar="FAULT")
    parser.add_argument("--policies", nargs="+", choices=MATCHES, default=list(MATCHES), metavar="POLICY")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()

    kinds = {
        policy: [kind for kind in arguments.kinds if MATCHES[policy][0] in FAULTS[kind].robots]
        for policy in arguments.policies
    }
    shares = np.array([MATCHES[policy][1] for policy in kinds])
    shares /= shares.sum()
    counts = np.diff(np.rint(np.cumsum([0, *shares]) * arguments.faults)).astype(int)
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        jobs = [
            pool.submit(play, policy, 60 * arguments.minutes * share, list(islice(cycle(each), count)), arguments.seed)
            for (policy, each), share, count in zip(kinds.items(), shares, counts, strict=True)
        ]
        fair = [job.result() for job in tqdm(jobs, unit="policy", disable=None)]
    results = [result for each in fair for result in each["faults"]]
    by_kind = defaultdict(list)
    for result in results:
        by_kind[result["fault"]].append(result)
    slow = [each for each in results if (each["seconds"] or 0) > 1 + 1e-6]
    figures = {
        **summary(results),
        "fair_play_minutes": round(sum(each["seconds"] for each in fair) / 60, 1),
        "fair_play_matches": sum(each["matches"] for each in fair),
        "false_stops": [stop for each in fair for stop in each["false_stops"]],
        "stops_at_the_fence_or_without_a_pose": sum(each["true_stops"] for each in fair),
        "by_kind": {kind: summary(each) for kind, each in by_kind.items()},
        "slow": [each | {"seconds": round(each["seconds"], 3) if each["reason"] else None} for each in slow],
    }
    print(json.dumps(figures, indent=2))
