# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Many pursuers catch many faster evaders. Trained on dozens; run it with teams=[1000,1000].
game:
  name: pursuit
  seconds: 60
  remove_captured: true
robot:
  name: turtlebot3
  planar: true
teams: [48, 24]
density:
  area: 2.25
  obstacles: 0.5
senses:
  range: 3
rewards:
  # With none it catches far fewer, and with much more it bunches.
  assist: 0.5
  intercept: 0.5
  approach: 0
  encircle: 0
  spread: 1
training:
  backend: planar
  scheme: student-only
  samples: 6000000
  worlds: 32
  steps: 16
  epochs: 1
  minibatches: 12
  discount: 0.98
  gae_lambda: 0.9
  kl: 0.03
  entropy: 0.01
  exploration: 0.35
  final_exploration: 0.1
  persistence: 0.3
  mixed_precision: true
  network: {encoder: steering, local: true, radial: true, embedding: 32, memory: 16, latent: 8, hidden: [64, 64]}
  arenas: {scale: [0.7, 1.1]}
  turnover: {fewest: [24, 6], share: 0.6, fail: 0.15, leave: 0.05, join: 0.1}
