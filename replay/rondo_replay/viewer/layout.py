"""The layout that a recording opens with: the scene, with cameras and events beside it, and time series below."""

import numpy as np
import rerun.blueprint as rrb

from rondo_replay.drawing import colours
from rondo_replay.match.match import Match
from rondo_replay.viewer.events import SCORE
from rondo_replay.viewer.stream import ARENA, EVENTS, GUARDS, ROBOTS, TIMELINE, child

MOST_SIDE_BY_SIDE = 4
"""Of cameras, or of plots. More become tabs."""


def layout(match: Match, cameras: dict[str, str], commands: dict[str, str]) -> rrb.Blueprint:
    """`cameras` and `commands` give an entity for each robot that has one."""
    views = [
        rrb.Spatial2DView(origin=entity, contents=[entity], name=f"{robot}'s camera")
        for robot, entity in cameras.items()
    ]
    plots = [rrb.TimeSeriesView(origin=entity, name=f"{robot}'s commands") for robot, entity in commands.items()]
    lanes = rrb.StateTimelineView(origin="/", contents=[SCORE, f"{GUARDS}/**"], name="Score and guards")
    events = rrb.TextLogView(origin=EVENTS, name="Events", columns=rrb.TextLogColumns(text_log_columns=["Body"]))
    side = rrb.Vertical(*_together(views, rrb.Grid), events)
    rows: list[rrb.Container | rrb.View]
    rows = [rrb.Horizontal(_scene(match), side, column_shares=[5, 2]), *_together(plots, rrb.Horizontal), lanes]
    shares = [6, *[2] * bool(plots), min(1.1 + 0.52 * len(commands), 3.2)]
    return rrb.Blueprint(
        rrb.Vertical(*rows, row_shares=shares),
        rrb.TimePanel(state="collapsed", timeline=TIMELINE),
        collapse_panels=True,
    )


def _together(views: list, container: type[rrb.Grid | rrb.Horizontal]) -> list[rrb.Container]:
    return [container(*views) if len(views) <= MOST_SIDE_BY_SIDE else rrb.Tabs(*views)] if views else []


def _scene(match: Match) -> rrb.Spatial3DView:
    """From the touchline, so that blue attacks to the right; or following a robot that is alone."""
    solo, (length, width) = match.info.game.solo, match.info.arena.size
    reach = max(length, 1.25 * width)
    if solo:
        eye = rrb.EyeControls3D(position=[1.2, -1.2, 0.7], tracking_entity=child(ROBOTS, match.info.robots[0].name))
    else:
        eye = rrb.EyeControls3D(
            position=reach * np.array([0, -0.68, 0.52]), look_target=[0, -0.1 * reach, 0], eye_up=[0, 0, 1]
        )
    return rrb.Spatial3DView(origin=ARENA, name="Arena", background=colours.BACKDROP, line_grid=solo, eye_controls=eye)
