# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Any robot on two legs or four walks at the twist that it is given, and stands still on zero.
game:
  name: walk
robot:
  name: op3
rewards:
  fall: 15
  steps: 2.5
  foot_tilt: 2
  close_feet: 4
poise:
  down: 3
  jerk: 1
  awry: 0.5
  sway: 6
training:
  samples: 12000000
  worlds: 512
  steps: 24
  epochs: 4
  discount: 0.98
  gae_lambda: 0.93
  exploration: 0.5
  final_exploration: 0.12
  joint_persistence: 0.3
  entropy: 0.004
  kl: 0.04
  mixed_precision: true
  network:
    hidden: [128, 128]
gpu:
  samples: 300000000
  worlds: 4096
