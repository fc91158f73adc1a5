"""A match's statistics in words, for the terminal and the head of the report."""

from rondo_replay.analysis.verification import Verification
from rondo_replay.games import game_of
from rondo_replay.match.figures import Figures, counted, counts, rounded
from rondo_replay.match.match import Match
from rondo_replay.match.sources import ahead
from rondo_replay.report.statistics import match_statistics, team_figures

MAX_ROWS = 8


def setting(match: Match) -> str:
    where = "in simulation" if match.info.source == "simulation" else "through ROS"
    length = f"{counted(len(match.episodes), 'episode')} in {rounded(match.seconds):,.1f} s"
    return f"{game_of(match).title}, {where}: {length}"


def describe_match(match: Match) -> str:
    statistics, game, swarm = match_statistics(match), game_of(match), match.info.swarm
    lines = [setting(match), "; ".join([game.headline(statistics), *game.remarks(statistics)])]
    episodes = [f"episode {n}: {game.outcome(each)}" for n, each in enumerate(statistics["episodes"], 1)]
    robots = map(_describe_team, team_figures(statistics)) if swarm else map(_describe_robot, statistics["robots"])
    for rows in (episodes, list(robots), list(map(_describe_gaze, statistics["perception"])), clocks(statistics)):
        lines += [f"  {row}" for row in rows[:MAX_ROWS]]
        if len(rows) > MAX_ROWS:
            lines.append(f"  and {len(rows) - MAX_ROWS:,} more, which --json and --report list")
    return "\n".join(map(printable, lines))


def clocks(statistics: Figures) -> list[str]:
    """How each log's clock stood, if there are several."""
    return list(map(_describe_clock, statistics["logs"])) if statistics["logs"][1:] else []


def describe_verification(result: Verification) -> str:
    steps = f"{counted(result.steps_checked, 'step')} of {counted(len(result.robots), 'robot')}"
    largest = "not finite" if result.max_difference is None else f"{result.max_difference:.2g}"
    figures = f"largest difference {largest} (tolerance {result.tolerance:g})"
    if result.passed:
        lines = [f"Verified: {steps} give the logged commands; {figures}"]
    elif first := result.first_mismatch:
        lines = [f"NOT verified: {result.steps_mismatched:,} of {steps} differ; {figures}"]
        lines.append(f"  the first is step {first.step} of {first.robot}, at {first.time:.1f} s")
    else:
        lines = ["NOT verified: no step could be checked; that takes a policy's logged readings from step 0"]
    if others := [f"{name} ({player})" if player else name for name, player in result.unchecked.items()]:
        more = f" and {len(others) - MAX_ROWS:,} more" if len(others) > MAX_ROWS else ""
        lines.append(f"  not checked: {', '.join(others[:MAX_ROWS])}{more}")
    if result.steps_skipped:
        lines.append(f"  skipped {counted(result.steps_skipped, 'step')} after gaps in the log")
    if result.steps_stopped:
        lines.append(f"  left out {counted(result.steps_stopped, 'step')} where the guard stopped the robot")
    if result.hash_matches is False:
        lines.append(f"  this file's hash ({result.policy_sha256[:12]}) differs from the logged one")
    return "\n".join(map(printable, lines))


def _describe_clock(log: Figures) -> str:
    if log["clock_basis"] is None:
        return f"{log['path']} shares nothing to set its clock by, and is taken to agree"
    if log["clock_basis"] == "reference":
        return f"{log['path']} gives the clock"
    stands = f"is {ahead(log['clock_offset'])}" if log["clock_offset"] else "has the same clock"
    return f"{log['path']} {stands}, by the shared {log['clock_basis']}"


def _describe_gaze(gaze: Figures) -> str:
    seconds = gaze["median_seconds_to_find"]
    search = "" if seconds is None else f", and finds it again in a median of {seconds:.1f} s"
    return f"{gaze['robot']} has the {gaze['subject']} in view {gaze['in_view_share']:.0%} of the time{search}"


def _describe_team(team: Figures) -> str:
    parts = list(team["players"])
    if team["distance"] is not None:
        parts.append(f"on average {team['distance']:.1f} m at {team['mean_speed']:.2f} m/s")
    parts += counts(failure=team["failures"], guard_stop=team["guard_stops"])
    return f"{team['robots']:,} {team['team']}: {', '.join(parts) or 'nothing logged'}"


def _describe_robot(robot: Figures) -> str:
    parts = [robot["player"]] if robot["player"] else []
    if robot["distance"] is not None:
        parts.append(f"{robot['distance']:.1f} m at {robot['mean_speed']:.2f} m/s")
    parts += counts(failure=robot.get("failures"))
    if robot.get("falls") is not None:
        parts.append(counted(robot["falls"], "fall"))
    if robot.get("mean_seconds_to_stand") is not None:
        parts.append(f"gets up in {robot['mean_seconds_to_stand']:.1f} s")
    if robot["sight_share"] is not None:
        parts.append(f"opponent in sight {robot['sight_share']:.0%}")
    if robot["delay"] is not None:
        parts.append(f"delay {robot['delay'] * 1000:.0f} ms")
    parts += counts(missed_step=robot["missed_steps"], dropped_reading=robot["dropped_readings"])
    if stops := robot["guard_stops"]:
        count = counted(sum(stop["stops"] for stop in stops), "guard stop")
        parts.append(f"{count} ({'mostly ' if stops[1:] else ''}{stops[0]['reason']})")
    return f"{robot['name']}: {', '.join(parts) or 'nothing logged'}"


def printable(line: str) -> str:
    """Names come from the log, and a terminal would obey control characters in them."""
    return "".join(character if character.isprintable() else "?" for character in line)
