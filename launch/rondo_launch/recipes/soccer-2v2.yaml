# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Two Burgers a side play soccer, starting from what the 1v1 policy knows.
game:
  name: soccer
teams: [2, 2]
training:
  priors: {approach: true}
  warm_start: soccer-1v1
  samples: 12000000
  worlds: 256
  steps: 32
  epochs: 3
  minibatches: 8
  discount: 0.995
  gae_lambda: 0.97
  persistence: 0.95
  exploration: 0.4
  final_exploration: 0.15
  kl: 0.04
  network:
    embedding: 32
    hidden: [128, 64]
  league:
    pool: 0.08
    courts: 1
  curriculum:
    kind: levels
    promotion: 0.55
