# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: One Burger plays soccer against another, having learned by self-play in a league.
game:
  name: soccer
teams: [1, 1]
training:
  priors: {approach: true}
  samples: 6500000
  worlds: 384
  # An attack takes some 200 steps, so credit and exploration both reach further than in pursuit.
  steps: 32
  minibatches: 8
  discount: 0.995
  gae_lambda: 0.97
  persistence: 0.95
  exploration: 0.5
  final_exploration: 0.12
  kl: 0.025
  network:
    embedding: 32
    hidden: [128, 64]
  league:
    latest: 0.15
    pool: 0.5
  curriculum:
    kind: levels
