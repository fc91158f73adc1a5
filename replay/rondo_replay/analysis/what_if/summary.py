"""A comparison in words."""

from rondo_replay.analysis.what_if.comparison import NOTABLE, Comparison, RobotComparison
from rondo_replay.match.figures import counted

MOST_ROBOTS, MOST_COLUMNS = 8, 2


def describe_comparison(comparison: Comparison) -> list[str]:
    steps = counted(sum(robot.steps for robot in comparison.robots), "step")
    if comparison.identical:
        lines = [f"{comparison.policy} gives the logged commands at all {steps}."]
    else:
        lines = [f"{comparison.policy} differs from the log, over {steps}:"]
        robots = sorted(comparison.robots, key=lambda robot: -robot.mean_difference)
        lines += map(_describe_robot, robots[:MOST_ROBOTS])
        lines += [f"  and {len(robots) - MOST_ROBOTS:,} more, which --json lists"] * (len(robots) > MOST_ROBOTS)
        lines.append("The largest differences:")
    for each in comparison.moments:
        commands = f"{each.column} {each.other:+.2f} {each.unit} in place of {each.logged:+.2f}"
        lines.append(f"  at {each.time} s, {each.robot}: {commands}")
    if skipped := sum(robot.steps_skipped for robot in comparison.robots):
        lines.append(f"Skipped {counted(skipped, 'step')} after gaps in the log.")
    if stopped := sum(robot.steps_stopped for robot in comparison.robots):
        lines.append(f"Left out {counted(stopped, 'step')} where the guard stopped the robot.")
    return lines


def _describe_robot(robot: RobotComparison) -> str:
    columns = robot.columns
    if len(columns) > MOST_COLUMNS:
        columns = sorted(columns, key=lambda column: -column.mean_difference)[:MOST_COLUMNS]
    means = ", ".join(f"{column.name} by {column.mean_difference:.2f} {column.unit}" for column in columns)
    return (
        f"  {robot.name}: by over {NOTABLE:.0%} of a command's range at {robot.differing_share:.0%} of steps; "
        f"on average {means}"
    )
