# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: An evader learns to escape the scripted pursuers, in the game of pursuit-league.
game:
  name: pursuit
teams: [3, 1]
team: red
opponent_speed: 2
arena:
  size: [4, 4]
training:
  backend: planar
  samples: 3000000
  worlds: 480
  steps: 32
  minibatches: 8
  discount: 0.99
  gae_lambda: 0.95
  persistence: 0.95
  exploration: 0.5
  kl: 0.03
  network:
    embedding: 32
    hidden: [128, 64]
  arenas:
    scale: [0.85, 1.5]
    share: 0.3
  league:
    opponents: [varied]
  # Left to itself a beginner backs away until it is cornered, and never finds out how to break out.
  kickstart:
    teachers: [scripted]
    weight: 0.03
    fade: 0.3
