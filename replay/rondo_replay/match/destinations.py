"""The goals that robots on the floor were sent, from the steps that they logged."""

import numpy as np

from rondo_core.controller import Status
from rondo_core.log.format import Event
from rondo_core.log.steps import Steps
from rondo_core.readings import GOAL_IN_ARENA


def with_destinations(events: list[tuple[float, Event]], decisions: dict[str, Steps]) -> list[tuple[float, Event]]:
    """With an event wherever a robot's goal changes. One without a `spot` is the end of the last."""
    began = events[0][0] if events and events[0][1].kind == "start" else -np.inf  # A robot's clock may be behind.
    found = []
    for robot, steps in decisions.items():
        times, places = steps.series(GOAL_IN_ARENA, (2,))
        spots = [*zip(times.tolist(), map(tuple, places.astype(float).round(4).tolist()), strict=True)]
        spots += [(time, ()) for time in steps.time[steps.fault == str(Status.NO_GOAL)].tolist()]
        last: tuple[float, ...] = ()
        for time, spot in sorted(spots):
            if spot != last and np.isfinite(spot).all():
                found.append((max(time, began), Event(kind="destination", robots=(robot,), spot=spot or None)))
                last = spot
    return sorted(events + found, key=lambda entry: entry[0]) if found else events
