"""A match's statistics in words, for the terminal and the head of the report."""

from rondo_core.log.format import SWARM_ROBOTS
from rondo_replay.analysis.verification import Verification
from rondo_replay.games import game_named
from rondo_replay.match.figures import Figures, counted
from rondo_replay.match.sources import ahead
from rondo_replay.report.statistics import team_figures

MAX_ROWS = 8


def headline(statistics: Figures) -> str:
    if (own := game_named(statistics["game"]).headline) and (text := own(statistics)):
        return text
    blue, red = statistics["score"]["blue"], statistics["score"]["red"]
    if blue == red:
        decided = any(episode["winner"] for episode in statistics["episodes"])
        return f"Drawn {blue}–{red}" if decided else "No episode was decided"
    return f"Blue wins {blue}–{red}" if blue > red else f"Red wins {red}–{blue}"


def setting(statistics: Figures) -> str:
    blues, reds = statistics["teams"]
    where = "in simulation" if statistics["source"] == "simulation" else "through ROS"
    episodes = counted(len(statistics["episodes"]), "episode")
    game = game_named(statistics["game"])
    teams = counted(blues, "robot") if game.headline and not reds else f"{blues:,} against {reds:,}"
    title = game.title or f"{statistics['game'].replace('_', ' ').capitalize()}, {teams}"
    return f"{title}, {where}: {episodes} in {statistics['seconds']:,.1f} s"


def describe_match(statistics: Figures) -> str:
    game = game_named(statistics["game"])
    lines = [setting(statistics), "; ".join([headline(statistics), *game.remarks(statistics)])]
    episodes = [f"episode {n}: {game.outcome(each)}" for n, each in enumerate(statistics["episodes"], 1)]
    swarm = len(statistics["robots"]) > SWARM_ROBOTS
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
    if team["failures"]:
        parts.append(counted(team["failures"], "failure"))
    if team["guard_stops"]:
        parts.append(counted(team["guard_stops"], "guard stop"))
    return f"{team['robots']:,} {team['team']}: {', '.join(parts) or 'nothing logged'}"


def _describe_robot(robot: Figures) -> str:
    parts = [robot["player"]] if robot["player"] else []
    if robot["distance"] is not None:
        parts.append(f"{robot['distance']:.1f} m at {robot['mean_speed']:.2f} m/s")
    if robot.get("failures"):
        parts.append(counted(robot["failures"], "failure"))
    if robot.get("falls") is not None:
        parts.append(counted(robot["falls"], "fall"))
    if robot.get("mean_seconds_to_stand") is not None:
        parts.append(f"gets up in {robot['mean_seconds_to_stand']:.1f} s")
    if robot["sight_share"] is not None:
        parts.append(f"opponent in sight {robot['sight_share']:.0%}")
    if robot["delay"] is not None:
        parts.append(f"delay {robot['delay'] * 1000:.0f} ms")
    if robot["missed_steps"]:
        parts.append(counted(robot["missed_steps"], "missed step"))
    if robot["dropped_readings"]:
        parts.append(counted(robot["dropped_readings"], "dropped reading"))
    if stops := robot["guard_stops"]:
        count = counted(sum(stop["stops"] for stop in stops), "guard stop")
        parts.append(f"{count} ({'mostly ' if stops[1:] else ''}{stops[0]['reason']})")
    return f"{robot['name']}: {', '.join(parts) or 'nothing logged'}"


def printable(line: str) -> str:
    """Names come from the log, and a terminal would obey control characters in them."""
    return "".join(character if character.isprintable() else "?" for character in line)
