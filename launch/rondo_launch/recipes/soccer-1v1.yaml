# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: One Burger plays soccer against another, having learned by self-play in a league.
game:
  name: soccer
teams: [1, 1]
rewards:
  draw: 2
training:
  backend: planar
  samples: 15000000
  worlds: 768
  # An attack takes some 200 steps, so credit and exploration both reach further than in pursuit.
  steps: 32
  minibatches: 12
  discount: 0.995
  gae_lambda: 0.96
  persistence: 0.95
  exploration: 0.5
  final_exploration: 0.17
  kl: 0.04
  mixed_precision: true
  network:
    embedding: 32
    hidden: [128, 64]
  arenas:
    scale: [0.85, 1.4]
  league:
    opponents: [varied]
    latest: 0.3
    pool: 0.1
    courts: 1
    snapshot_samples: 2000000
  shaping:
    anneal: true
    floor: 0.2
  curriculum:
    kind: levels
    promotion: 0.6
