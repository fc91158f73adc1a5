# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Three pursuers and an evader twice as fast learn against each other in a league.
game:
  name: pursuit
teams: [3, 1]
# In the game of `pursuit` almost any evader is caught, so it would have nothing to learn from.
opponent_speed: 2
arena:
  size: [4, 4]
# Time is short in this arena, and a team paid mostly for its ground waits too long.
rewards:
  capture: 4
  approach: 0.3
  encircle: 1.2
  surround: 1
training:
  warm_start: pursuit
  backend: planar
  samples: 22000000
  worlds: 768
  steps: 32
  epochs: 1
  minibatches: 12
  discount: 0.992
  gae_lambda: 0.95
  persistence: 0.6
  exploration: 0.35
  final_exploration: 0.22
  kl: 0.03
  mixed_precision: true
  # For the evader, which starts from nothing.
  kickstart:
    teachers: [scripted]
    weight: 0.02
  arenas:
    scale: [0.85, 1.5]
    share: 0.3
  turnover: {fewest: [2, 1], share: 0.05}
  league:
    opponents: [varied]
    sides: parallel
    latest: 0.35
    pool: 0.1
    courts: 1
    snapshot_samples: 3000000
