format_version: 2
description: A Booster T1 walks forwards, sideways and round at the twist that it is given, and stands still on zero.
base: walk
robot:
  name: t1
training:
  samples: 22000000
