format_version: 1
name: target
description: The target of the tracking game, a planar body that meets nothing but walls.
planar: true
solid: false
radius: 0.25
control_rate: 2
substeps: 4
drive:
  kind: holonomic
  max_speed: 2
