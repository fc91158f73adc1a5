# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Any biped kicks a ball from standing, as hard as it can, and stays up.
game:
  name: kick
robot:
  name: op3
poise:
  jerk: 0.1
  sway: 0.5
training:
  samples: 4000000
  worlds: 256
  steps: 24
  epochs: 3
  discount: 0.985
  gae_lambda: 0.95
  exploration: 0.6
  final_exploration: 0.15
  joint_persistence: 0.5
  student_share: 0.5
  entropy: 0.004
  kl: 0.04
  mixed_precision: true
  network:
    hidden: [128, 128]
gpu:
  samples: 100000000
  worlds: 4096
