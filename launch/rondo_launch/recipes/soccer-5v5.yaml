# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Five Burgers a side play soccer, having learned by self-play from what the 2v2 policy knows.
game:
  name: soccer
  # The pitch is 1.58 times as long as for two a side, and so is the match.
  seconds: 70
teams: [5, 5]
rewards:
  draw: 2
  grouping: 0.2
training:
  warm_start: soccer-2v2
  backend: planar
  samples: 60000000
  worlds: 512
  steps: 32
  minibatches: 16
  discount: 0.993
  gae_lambda: 0.93
  persistence: 0.9
  # The 2v2 policy asks for several times the top speed. There noise tries little, and no robot can stand still.
  action_decay: 0.0003
  exploration: 0.5
  final_exploration: 0.25
  kl: 0.015
  mixed_precision: true
  network:
    embedding: 32
    hidden: [128, 64]
  arenas:
    scale: [0.85, 1.2]
    share: 0.3
  turnover:
    fewest: [3, 3]
    share: 0.15
  # TiZero's two stages: a curriculum of slowed opponents and good starts, and then self-play.
  curriculum:
    kind: levels
    slowest: 0.55
    levels: 10
    promotion: 0.5
  league:
    opponents: [scripted, scripted, varied]
    courts: 2
    snapshot_samples: 10000000
  phases:
    - after: 24000000
      curriculum: {kind: none}
      league: {latest: 0.8, pool: 0.2}
