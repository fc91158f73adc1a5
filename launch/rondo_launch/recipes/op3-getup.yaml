# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: An OP3 gets up from its front, its back or its side.
game:
  name: getup
robot:
  name: op3
poise:
  down: 0.3
  jerk: 0.1
training:
  samples: 5000000
  worlds: 256
  steps: 24
  epochs: 3
  discount: 0.98
  gae_lambda: 0.95
  exploration: 0.5
  final_exploration: 0.1
  joint_persistence: 0.8
  entropy: 0.003
  kl: 0.04
  # The rest begin on their feet, and so find out from the start what standing is worth.
  fallen_starts: 0.85
  network:
    hidden: [128, 128]
gpu:
  samples: 100000000
  worlds: 4096
