"""Probes: how well positions can be read out of a policy's memory, in matches that the probe was not fitted to.

The fields of the results are public, as JSON. An error is the median distance to the true position, in metres.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_replay.match.figures import counted, rounded
from rondo_replay.match.match import Match
from rondo_replay.perception.dataset import ProbeDataset, recollections

FOLDS = 4
FEWEST_SAMPLES = 50
"""That any fold is fitted to."""
MOST_SAMPLES = 30_000
"""More are thinned evenly."""
Condition = Literal["all", "seen", "unseen"]


@dataclass(frozen=True)
class Score:
    subject: str
    """`robot`, in the arena's frame; `ball` or the nearest `opponent`, in the robot's."""
    condition: Condition
    """Whether it was in view. For the robot, whether a goal was."""
    samples: int
    linear: float
    network: float
    """These two are the probes of the memory. The rest are baselines."""
    glance: float
    """The network probe, of a memory that has had only the last 0.2 s."""
    mean_position: float
    last_seen: float | None
    """Its true position when last seen, with the robot's own motion known exactly. Only for `unseen`."""


@dataclass(frozen=True)
class Probes:
    policy: str
    policy_sha256: str
    memory_size: int
    matches: int
    episodes: int
    held_out: Literal["matches", "episodes"]
    """What a probe is never both fitted to and scored on. Episodes, if there is only one match."""
    scores: list[Score]


def probe(matches: Iterable[Match], policy: PolicyFile) -> Probes:
    """Only one match at a time need be in memory."""
    found: list[tuple[int, ProbeDataset]] = []
    visited: list[tuple[Path, np.ndarray]] = []
    for number, match in enumerate(matches):
        _require_new(match, visited)
        if not (own := [(number, each) for each in recollections(match, policy)]):
            raise RondoError(f"{visited[-1][0]} has no steps in play that the policy's memory can be rebuilt for")
        found += own
    count, episodes = found[-1][0] + 1, {(number, each.episode) for number, each in found}
    groups = np.concatenate([np.full(len(each.memory), n if count > 1 else each.episode) for n, each in found])
    scores = [score for subject in found[0][1].truths for score in _scores(subject, [e for _, e in found], groups)]
    if not scores:
        raise RondoError(
            f"too little to probe, in {counted(len(episodes), 'episode')}: that takes the robot's poses in at least "
            f"two episodes or matches, with {FEWEST_SAMPLES / 5:g} s of play left when any is held out"
        )
    held_out: Literal["matches", "episodes"] = "matches" if count > 1 else "episodes"
    return Probes(policy.path.name, policy.sha256, found[0][1].memory.shape[1], count, len(episodes), held_out, scores)


def held_out_guesses(model: object, features: np.ndarray, places: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each sample, x + iy from a copy of the scikit-learn `model` that was fitted to other groups than its own."""
    targets = np.column_stack([places.real, places.imag])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return cross_val_predict(model, features, targets, groups=groups, cv=_folds(groups)) @ [1, 1j]


def _linear() -> object:
    return make_pipeline(StandardScaler(), RidgeCV(np.logspace(0, 4, 5)))


def _network(samples: int) -> object:
    """Few samples get more passes, or it would hardly be fitted."""
    passes = max(25, 60_000 // samples)
    layers = MLPRegressor(
        hidden_layer_sizes=(128, 64), alpha=0.1, learning_rate_init=3e-3, max_iter=passes, random_state=0
    )
    return make_pipeline(StandardScaler(), TransformedTargetRegressor(layers, transformer=StandardScaler()))


def _require_new(match: Match, visited: list[tuple[Path, np.ndarray]]) -> None:
    """Two logs of one match have most of their poses in common, to the last digit. It adds this one to `visited`."""
    path = next(iter(match.logs))
    places = np.unique(np.concatenate([match.tracks[robot.name].position for robot in match.info.robots]))
    for other, known in visited:
        if len(np.intersect1d(places, known, assume_unique=True)) > min(len(places), len(known)) / 2:
            raise RondoError(
                f"{other} and {path} hold the same play, so neither can be held out; leave one out, name the logs of "
                "one match after --match, or play each match with its own --seed"
            )
    visited.append((path, places))


def _scores(subject: str, found: list[ProbeDataset], groups: np.ndarray) -> Iterator[Score]:
    places = np.concatenate([each.truths[subject].place for each in found])
    known = np.flatnonzero(np.isfinite(places))
    known = known[:: 1 + len(known) // MOST_SAMPLES]
    places, groups = places[known], groups[known]
    if len(set(groups)) < 2 or min(len(fit) for fit, _ in _folds(groups).split(groups, groups=groups)) < FEWEST_SAMPLES:
        return

    def column(pick: Callable[[ProbeDataset], np.ndarray | None]) -> np.ndarray:
        return np.concatenate([np.asarray(pick(each)) for each in found])[known]

    memory, glance = np.nan_to_num(column(lambda each: each.memory)), np.nan_to_num(column(lambda each: each.glance))
    network = _network(len(known))
    probes = (_linear(), memory), (network, memory), (network, glance), (DummyRegressor(), memory)
    guesses = [held_out_guesses(model, features, places, groups) for model, features in probes]
    last = column(lambda each: each.truths[subject].last_seen)
    errors = abs(np.array([*guesses, np.where(np.isfinite(last), last, guesses[-1])]) - places)
    conditions: dict[Condition, np.ndarray] = {"all": np.ones(len(known), bool)}
    if found[0].truths[subject].seen is not None:
        seen = column(lambda each: each.truths[subject].seen)
        conditions = {"seen": seen, "unseen": ~seen}
    for condition, mask in conditions.items():
        if mask.any():
            by_line, by_network, by_glance, by_mean, by_last = map(rounded, np.median(errors[:, mask], axis=1))
            held = by_last if condition == "unseen" else None
            yield Score(subject, condition, int(mask.sum()), by_line, by_network, by_glance, by_mean, held)


def _folds(groups: np.ndarray) -> GroupKFold:
    return GroupKFold(min(FOLDS, len(set(groups))))
