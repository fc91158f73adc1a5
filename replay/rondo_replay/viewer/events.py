"""What the referee said, as a list, and the score as a lane that has each episode in its winner's colour."""

from collections import Counter
from collections.abc import Iterator

import rerun as rr

from rondo_core.rules import TEAM_NAMES, SoccerRules, is_solo
from rondo_replay.analysis.timeline import guard_stops
from rondo_replay.drawing import colours
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.viewer.stream import EVENTS, Stream

SCORE = "/episodes"
WINNERS: dict[str, colours.Colour] = dict(zip(TEAM_NAMES, colours.JERSEYS, strict=True))


def add_events(stream: Stream, match: Match) -> None:
    lines = [(0.0, warning, "WARN") for warning in match.warnings]
    wins: Counter[str | None] = Counter()
    lanes: dict[str, colours.Colour] = {}
    for number, episode in enumerate(match.episodes, 1):
        score = "" if is_solo(match.info.game) else f", {wins['blue']}–{wins['red']}"
        lanes[f"episode {number}{score}"] = WINNERS.get(episode.winner or "", colours.STONE)
        wins[episode.winner] += 1
        lines += [(time, text, "INFO") for time, text in _happenings(match, episode, number)]
    stream.always(SCORE, rr.StateConfiguration(values=list(lanes), colors=list(lanes.values())))
    stream.over([episode.start for episode in match.episodes], SCORE, rr.StateChange.columns(state=list(lanes)))
    lines += [(stop.time, f"{stop.robot}'s guard: {stop.detail}", "WARN") for stop in guard_stops(match)]
    times, texts, levels = zip(*sorted(lines, key=lambda line: line[0]), strict=True)
    printable = [text.encode(errors="replace").decode() for text in texts]
    stream.over(times, EVENTS, rr.TextLog.columns(text=printable, level=list(levels)))


def _happenings(match: Match, episode: Episode, number: int) -> Iterator[tuple[float, str]]:
    yield episode.start, f"Episode {number} begins"
    for capture in episode.captures:
        yield capture.time, f"{capture.pursuer or 'Blue'} captures {capture.evader or 'an evader'}"
    for failure in episode.failures:
        yield failure.time, f"{failure.robot} fails"
    for restart in episode.restarts:
        yield restart.time, "Play is stuck, and restarts"
    if episode.winner in ("blue", "red"):
        soccer = isinstance(match.info.game, SoccerRules)
        yield episode.end, f"Goal for {episode.winner}" if soccer else f"Episode {number} is won by {episode.winner}"
    else:
        ending = {"draw": "is drawn", "nobody": "is failed"}.get(episode.winner or "", "stops undecided")
        yield episode.end, f"Episode {number} {ending}"
