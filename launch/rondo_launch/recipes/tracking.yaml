# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Unicycles with narrow sensors keep track of wandering targets. Trained on dozens; run it on a thousand.
game:
  name: tracking
teams: [24, 24]
density:
  area: 312.5
  obstacles: 0
rewards:
  crowding: 1
training:
  backend: planar
  scheme: student-only
  samples: 12000000
  worlds: 64
  steps: 16
  epochs: 1
  minibatches: 12
  discount: 0.97
  final_exploration: 0.12
  persistence: 0.3
  mixed_precision: true
  network: {encoder: steering, embedding: 32, memory: 16, latent: 8, hidden: [64, 64]}
  barrier: {blind_steps: 2}
  turnover: {fewest: [12, 12], share: 0.6, fail: 0.05, leave: 0.05, join: 0.3}
