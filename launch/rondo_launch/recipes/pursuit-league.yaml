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
  capture: 2
  approach: 0.3
  encircle: 1.5
training:
  priors: {approach: true}
  samples: 4500000
  worlds: 224
  steps: 32
  minibatches: 8
  gae_lambda: 0.95
  persistence: 0.95
  kl: 0.03
  network:
    embedding: 32
    hidden: [128, 64]
  kickstart:
    teachers: [scripted]
    weight: 0.05
  league:
    sides: parallel
    latest: 0.5
    pool: 0.15
    courts: 1
    snapshot_samples: 750000
