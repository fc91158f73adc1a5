format_version: 1
name: unicycle
description: The tracker of the tracking game, a planar body only.
planar: true
radius: 0.25
control_rate: 2
substeps: 4
drive:
  kind: differential
  wheel_radius: 0.1
  wheel_separation: 0.3
  max_speed: 2
  max_turn_rate: 1.5708
