# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Three Crazyflies catch a faster one among columns that block flight and sight.
game:
  name: pursuit
robot:
  name: crazyflie
teams: [3, 1]
arena:
  size: [4, 4]
training:
  priors: {approach: true}
  samples: 5000000
  worlds: 160
  steps: 24
  exploration: 0.35
  final_exploration: 0.15
  network: {encoder: graph}
  turnover: {fewest: [2, 1], fail: 0.3}
  kickstart: {teachers: [scripted], weight: 0.1, fade: 0.3, copy_first: 0.04}
