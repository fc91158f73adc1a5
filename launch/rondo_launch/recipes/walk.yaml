# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Any robot on two legs or four walks at the twist that it is given, and stands still on zero.
game:
  name: walk
robot:
  name: op3
rewards:
  fall: 2
  steps: 4
  foot_tilt: 2
  close_feet: 4
poise:
  down: 3
  jerk: 1
  awry: 0.5
  sway: 6
training:
  samples: 11000000
  worlds: 256
  steps: 24
  epochs: 3
  discount: 0.98
  gae_lambda: 0.93
  exploration: 0.5
  final_exploration: 0.12
  joint_persistence: 0.3
  student_share: 0.5
  entropy: 0.004
  kl: 0.04
  mixed_precision: true
  network:
    hidden: [128, 128]
  # A learner that dreads a fall from the start never lifts a foot.
  phases:
    - after: 3000000
      rewards: {fall: 20, steps: 2, speed: 4.5}
    - after: 5000000
      push_factor: 1.5
    # For a longer run. A fall takes over a second to come about.
    - after: 11500000
      discount: 0.99
      gae_lambda: 0.95
      rewards: {fall: 80, speed: 3.5}
gpu:
  samples: 300000000
  worlds: 4096
