# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: The game of pursuit with no motion capture. Pursuers have their lidars, odometry and messages.
game:
  name: pursuit
  motion_capture: false
teams: [3, 1]
sensors:
  lidar: {sectors: 240}
training:
  warm_start: pursuit
  backend: planar
  scheme: student-only
  samples: 6000000
  worlds: 512
  steps: 32
  epochs: 2
  minibatches: 8
  discount: 0.99
  gae_lambda: 0.95
  persistence: 0.3
  exploration: 0.3
  final_exploration: 0.2
  mixed_precision: true
  arenas: {scale: [1, 1.4], share: 0.4}
  league: {opponents: [scripted, scripted, varied]}
rewards: {capture: 4, encircle: 1.2, approach: 0.3, surround: 1}
