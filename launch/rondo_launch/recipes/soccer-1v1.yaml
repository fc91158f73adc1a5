# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: One Burger plays soccer against another, having learned by self-play in a league.
game:
  name: soccer
teams: [1, 1]
training:
  samples: 6900000
  worlds: 384
  # An attack takes some 200 steps, so credit and exploration both reach further than in pursuit.
  steps: 32
  minibatches: 8
  discount: 0.995
  gae_lambda: 0.97
  persistence: 0.95
  exploration: 0.5
  kl: 0.025
  network:
    embedding: 32
    hidden: [128, 64]
  league:
    latest: 0.35
    pool: 0.2
  curriculum:
    kind: levels
