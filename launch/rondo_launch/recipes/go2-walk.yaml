format_version: 2
description: A Unitree Go2 trots at the twist that it is given, and crosses slopes, rough ground and steps blind.
base: walk
game:
  foot_lift: 0.3
robot:
  name: go2
terrain:
  kinds: [steps, flat, rough, steps, slopes]
# On a slope its trunk must lean.
poise:
  sway: 1.5
