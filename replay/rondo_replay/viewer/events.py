"""The match's timeline as a list, and the score as a lane that has each episode in its winner's colour."""

from collections import Counter

import rerun as rr

from rondo_core.rules import TEAM_NAMES
from rondo_replay.drawing import colours
from rondo_replay.match.match import Match
from rondo_replay.report.statistics import match_statistics
from rondo_replay.viewer.stream import EVENTS, Stream

SCORE = "/episodes"
WINNERS: dict[str, colours.Colour] = dict(zip(TEAM_NAMES, colours.JERSEYS, strict=True))


def add_events(stream: Stream, match: Match) -> None:
    wins: Counter[str | None] = Counter()
    lanes: dict[str, colours.Colour] = {}
    for number, episode in enumerate(match.episodes, 1):
        score = "" if match.info.game.solo else f", {wins['blue']}–{wins['red']}"
        lanes[f"episode {number}{score}"] = WINNERS.get(episode.winner or "", colours.STONE)
        wins[episode.winner] += 1
    stream.always(SCORE, rr.StateConfiguration(values=list(lanes), colors=list(lanes.values())))
    stream.over([episode.start for episode in match.episodes], SCORE, rr.StateChange.columns(state=list(lanes)))
    lines = [(0.0, warning, "WARN") for warning in match.warnings]
    for event in match_statistics(match)["events"]:
        about = ", ".join(filter(None, (event["robot"], event["detail"])))
        level = "WARN" if event["kind"] == "guard stop" else "INFO"
        lines.append((event["time"], f"{event['kind']}: {about}" if about else event["kind"], level))
    times, texts, levels = zip(*sorted(lines, key=lambda line: line[0]), strict=True)
    printable = [text.encode(errors="replace").decode() for text in texts]
    stream.over(times, EVENTS, rr.TextLog.columns(text=printable, level=list(levels)))
