"""Who stamped each of a bag's topics, and all of their messages on the recorder's clock."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.rules import BALL
from rondo_replay.match.bags.cast import Feeds
from rondo_replay.match.bags.feeds import Feed
from rondo_replay.match.bags.stamps import ASTRAY, clock_offsets, sending_times, without_outliers
from rondo_replay.match.bags.wiring import CLOCK, COMMAND, DECISION, TRACKED
from rondo_replay.match.gaps import listed
from rondo_replay.match.sources import NOTABLE_SECONDS

PROMPT = 0.003
"""A sender whose quickest stamps are this near to their arrival, in seconds, is on the recorder's clock."""
Times = dict[Feed, np.ndarray]


@dataclass
class Timing:
    times: Times = field(default_factory=dict)
    ahead: dict[Feed, float] = field(default_factory=dict)
    """The median of what was taken off each feed's stamps."""
    offsets: dict[str, float] = field(default_factory=dict)
    """The same by sender, for those that are not on the recorder's clock, nor on their robot's."""
    notes: list[str] = field(default_factory=list)


def on_one_clock(feeds: Feeds, arrived: np.ndarray) -> Timing:
    """`arrived` is the recorder's time of each message."""
    senders: dict[str, list[Feed]] = defaultdict(list)
    for (body, role), feed in feeds.items():
        senders[_sender(feeds, body, role)].append(feed)
    # Simulated time is every node's clock, so stamps that are a little behind it are truly that old.
    tolerance = ASTRAY if ("", CLOCK) in feeds else PROMPT
    timing = Timing()
    for sender, own in senders.items():
        _follow(timing, sender, own, arrived, tolerance)
    for body, role in feeds:
        sender = _sender(feeds, body, role)
        apart = timing.offsets.get(sender, np.inf) - timing.offsets.get(body, np.nan)
        if sender != body and abs(apart) < NOTABLE_SECONDS:
            del timing.offsets[sender]
    return timing


def _sender(feeds: Feeds, body: str, role: str) -> str:
    """A robot's own name stands for its driver. Its commands and its pictures come from other programs."""
    if role in (COMMAND, DECISION):
        return f"the commands to {body}"
    if role == IMAGE:
        return f"the camera of {body}"
    if role != TRACKED:
        return body
    others = {_namespace(feed) for (name, kind), feed in feeds.items() if kind == TRACKED and name != BALL}
    apart = body == BALL and others and _namespace(feeds[body, role]) not in others
    return "the ball's tracker" if apart else "motion capture"


def _namespace(feed: Feed) -> str:
    return feed.topic.split("/")[1]


def _follow(timing: Timing, sender: str, own: list[Feed], arrived: np.ndarray, tolerance: float) -> None:
    """Add one sender's feeds. They are judged together, so that their stamps keep their order."""
    order = np.concatenate([feed.order for feed in own])
    by_arrival = np.argsort(order, kind="stable")
    stamps = np.concatenate([without_outliers(np.array(feed.stamps), arrived[feed.order]) for feed in own])
    offsets = np.empty(len(order))
    offsets[by_arrival] = clock_offsets(stamps[by_arrival], arrived[order[by_arrival]])
    known = offsets[np.isfinite(offsets)]
    if (abs(known) > tolerance).any():
        usual, change = float(np.median(known)), float(np.ptp(known))
    else:
        offsets, usual, change = np.where(np.isfinite(offsets), 0.0, np.nan), 0.0, 0.0
    if abs(usual) > tolerance:
        timing.offsets[sender] = usual

    strays = set()
    for feed, each in zip(own, np.split(offsets, np.cumsum([len(feed.order) for feed in own])[:-1]), strict=True):
        timing.times[feed], astray = sending_times(np.array(feed.stamps), arrived[feed.order], each)
        timing.ahead[feed] = usual
        if astray.any():
            strays.add(feed.topic)
    if strays:
        timing.notes.append(
            f"has stamps that jump on {listed(sorted(strays))}; those messages are timed by their arrival"
        )
    elif change > NOTABLE_SECONDS:
        timing.notes.append(f"has stamps of {sender!r} that drift or jump by {change:,.3f} s; they are corrected")
