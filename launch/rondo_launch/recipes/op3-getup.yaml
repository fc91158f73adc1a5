# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: An OP3 gets up from its front, its back or its side.
game:
  name: getup
robot:
  name: op3
poise:
  down: 0.3
  jerk: 0.1
training:
  priors: {gait: true, getup: true}
  samples: 2000000
  worlds: 256
  steps: 24
  epochs: 3
  discount: 0.985
  gae_lambda: 0.95
  exploration: 0.2
  final_exploration: 0.06
  joint_persistence: 0.6
  entropy: 0.001
  kl: 0.04
  network:
    hidden: [128, 128]
gpu:
  samples: 100000000
  worlds: 4096
