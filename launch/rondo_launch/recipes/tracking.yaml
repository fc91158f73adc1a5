# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Unicycles with narrow sensors keep track of wandering targets. Trained on a few; run it on a thousand.
game:
  name: tracking
teams: [8, 8]
density:
  area: 312.5
  obstacles: 0
training:
  priors: {approach: true}
  samples: 6000000
  worlds: 64
  steps: 32
  discount: 0.98
  persistence: 0.5
  final_exploration: 0.15
  network: {encoder: graph, embedding: 32}
  turnover: {fewest: [5, 5], fail: 0.05, leave: 0.05, join: 0.3}
  kickstart: {teachers: [scripted], weight: 0.05, fade: 0.15, copy_first: 0.03}
