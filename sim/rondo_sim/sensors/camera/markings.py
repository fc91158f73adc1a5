"""The lines on a floor, and how much of a pixel they fill. Seen from low down, most are far thinner than a pixel."""

import warp as wp

from rondo_core.arena import PlayingArea

wp.set_module_options({"enable_backward": False, "fast_math": True})


@wp.struct
class Line:
    middle: wp.vec2
    along: wp.vec2
    """A unit vector."""
    length: float


@wp.struct
class Markings:
    lines: wp.array(dtype=Line)
    circles: wp.array(dtype=wp.vec3)
    """A centre, and a radius."""


def markings_of(area: PlayingArea, device: str) -> Markings:
    lines = []
    for start, end in area.lines:
        line, middle, along = Line(), (start + end) / 2, (end - start) / abs(end - start)
        line.middle, line.along = wp.vec2(middle.real, middle.imag), wp.vec2(along.real, along.imag)
        line.length = abs(end - start)
        lines.append(line)
    markings, circles = Markings(), [(centre.real, centre.imag, radius) for centre, radius in area.circles]
    markings.lines = wp.array(lines, dtype=Line, device=device)
    markings.circles = wp.array(circles, dtype=wp.vec3, device=device)
    return markings


@wp.func
def _extent(axis: wp.vec2, onward: wp.vec2, width: float, depth: float) -> float:
    """Of a pixel's footprint, along a unit vector."""
    square = wp.dot(axis, onward) * wp.dot(axis, onward)
    return wp.sqrt(width * width * (1.0 - square) + depth * depth * square)


@wp.func
def _overlap(offset: float, breadth: float, extent: float) -> float:
    """The share of a footprint of that extent which a band covers, whose middle is `offset` from its own."""
    return wp.clamp(0.5 * (breadth + extent) - wp.abs(offset), 0.0, wp.min(breadth, extent)) / extent


@wp.func
def marked(markings: Markings, breadth: float, point: wp.vec3, ray: wp.vec3, width: float, depth: float) -> float:
    """The share of a footprint round `point` that lines of that breadth cover. Its `depth` lies along the `ray`."""
    place, onward = wp.vec2(point[0], point[1]), wp.normalize(wp.vec2(ray[0], ray[1]))
    share, reach = float(0.0), 0.5 * (breadth + wp.max(width, depth))
    for index in range(markings.lines.shape[0]):
        line = markings.lines[index]
        offset, across = place - line.middle, wp.vec2(-line.along[1], line.along[0])
        if wp.abs(wp.dot(offset, across)) < reach:
            aside = _overlap(wp.dot(offset, across), breadth, _extent(across, onward, width, depth))
            lengthwise = _extent(line.along, onward, width, depth)
            share += aside * _overlap(wp.dot(offset, line.along), line.length + breadth, lengthwise)
    for index in range(markings.circles.shape[0]):
        circle = markings.circles[index]
        offset = place - wp.vec2(circle[0], circle[1])
        if wp.abs(wp.length(offset) - circle[2]) < reach:
            share += _overlap(
                wp.length(offset) - circle[2], breadth, _extent(wp.normalize(offset), onward, width, depth)
            )
    return wp.min(share, 1.0)
