# A robot of your own. `rondo check mecanum.yaml --profile profile.yaml` checks it.
format_version: 1
name: mecanum
description: A small base on four mecanum wheels, with a round bumper.
model: mecanum.urdf
radius: 0.13
drive:
  kind: omni
  max_speed: 0.22
  wheel_radius: 0.03
  wheels:
    - {joint: front_left, rollers: -0.7854}
    - {joint: front_right, rollers: 0.7854}
    - {joint: rear_left, rollers: 0.7854}
    - {joint: rear_right, rollers: -0.7854}
