# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Many pursuers catch many faster evaders. Trained on a few; run it with teams=[1000,1000].
game:
  name: pursuit
  seconds: 60
  remove_captured: true
robot:
  name: turtlebot3
  planar: true
teams: [8, 7]
density:
  area: 2.25
  obstacles: 0.5
senses:
  range: 3
rewards:
  assist: 0.7
  encircle: 0
  surround: 2
training:
  priors: {approach: true, quarry: true, spacing: true, search: true}
  samples: 4000000
  worlds: 96
  steps: 32
  minibatches: 6
  kl: 0.012
  exploration: 0.25
  final_exploration: 0.12
  network: {encoder: graph, local: true, embedding: 32}
  turnover: {fewest: [6, 2], fail: 0.1, leave: 0.1, join: 0.5}
  # Left to itself in so small an arena, it learns to wait for walls, which a large one lacks.
  kickstart: {teachers: [scripted], weight: 0.5, fade: 1, copy_first: 0.4}
