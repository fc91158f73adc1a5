# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Two Burgers a side play soccer, starting from what the 1v1 policy knows.
game:
  name: soccer
teams: [2, 2]
rewards:
  draw: 2
training:
  warm_start: soccer-1v1
  backend: planar
  samples: 45000000
  worlds: 1024
  steps: 32
  minibatches: 16
  discount: 0.995
  gae_lambda: 0.96
  persistence: 0.95
  exploration: 0.4
  final_exploration: 0.18
  kl: 0.05
  mixed_precision: true
  network:
    embedding: 32
    hidden: [128, 64]
  arenas:
    scale: [0.85, 1.4]
    share: 0.4
  turnover:
    fewest: [1, 1]
    share: 0.15
  league:
    opponents: [varied]
    latest: 0.3
    pool: 0.1
    courts: 1
    snapshot_samples: 4000000
  shaping:
    anneal: true
    floor: 0.3
