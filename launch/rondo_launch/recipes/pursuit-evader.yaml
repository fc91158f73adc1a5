# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: An evader learns to escape the scripted pursuers, in the arena of pursuit-league.
game:
  name: pursuit
teams: [3, 1]
team: red
arena:
  size: [4, 4]
training:
  samples: 2500000
  worlds: 320
  steps: 32
  minibatches: 8
  discount: 0.99
  gae_lambda: 0.95
  kl: 0.03
  network:
    embedding: 32
    hidden: [128, 64]
  # Left to itself a beginner backs away until it is cornered, and never finds out how to break out.
  kickstart:
    teachers: [scripted]
    weight: 0.05
    fade: 0.3
