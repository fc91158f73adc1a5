# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: The evader of pursuit learns to escape the scripted pursuers.
game:
  name: pursuit
teams: [3, 1]
team: red
training:
  samples: 2500000
  worlds: 320
  steps: 32
  minibatches: 8
  discount: 0.995
  gae_lambda: 0.97
  persistence: 0.9
  exploration: 0.4
  kl: 0.03
  # Against pursuers at full speed a beginner is always caught, and never finds out how to get past them.
  curriculum:
    kind: levels
    levels: 6
    promotion: 0.35
