# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: An OP3 walks forwards, sideways and round at the twist that it is given, and stands still on zero.
game:
  name: walk
robot:
  name: op3
training:
  priors: {gait: true, getup: true}
  samples: 8000000
  worlds: 256
  steps: 24
  epochs: 3
  discount: 0.975
  gae_lambda: 0.92
  exploration: 0.25
  final_exploration: 0.07
  joint_persistence: 0.3
  entropy: 0.002
  kl: 0.045
  network:
    hidden: [128, 128]
gpu:
  samples: 200000000
  worlds: 4096
