# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Any biped gets up from its front, its back or its side.
game:
  name: getup
robot:
  name: op3
rewards:
  rise: 0
  height: 4
  stand: 2.5
  feet: 4
poise:
  down: 0.3
  jerk: 0.1
training:
  samples: 8000000
  worlds: 256
  steps: 32
  epochs: 3
  discount: 0.985
  gae_lambda: 0.95
  exploration: 0.4
  final_exploration: 0.1
  joint_persistence: 0.6
  fallen_starts: 0.88
  crouched_starts: 0.5
  arched_starts: 0
  harness: 0.55
  student_share: 0.5
  action_decay: 0.006
  entropy: 0.004
  kl: 0.04
  mixed_precision: true
  network:
    hidden: [128, 128]
gpu:
  samples: 150000000
  worlds: 4096
