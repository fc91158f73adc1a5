# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: One OP3 plays soccer against another, from motion capture to all 20 joints, and gets up when it falls.
game:
  name: soccer
  goal_width: 0.8
  border: 0.5
  ball_radius: 0.07
  # The walk to the ball from a corner takes 8 s.
  stuck_seconds: 12
robot:
  name: op3
teams: [1, 1]
arena:
  size: [6, 5]
# A size 1 football on thin carpet.
randomisation:
  ball_size: [0.92, 1.08]
  ball_mass: [0.15, 0.22]
  ball_rolling: [0.025, 0.045]
  ball_bounce: [0.4, 0.6]
rewards:
  advance: 0.25
  opening: 0.8
  lookahead: 1
  kick: 0.08
  draw: 0.3
poise:
  down: 0.15
  jerk: 0.04
  effort: 0.01
  awry: 0.005
  sway: 0.05
training:
  warm_start: op3-walk
  samples: 11000000
  worlds: 256
  steps: 48
  epochs: 3
  minibatches: 8
  discount: 0.993
  gae_lambda: 0.96
  exploration: 0.2
  final_exploration: 0.11
  persistence: 0.95
  joint_persistence: 0.4
  kl: 0.09
  student_share: 0.5
  fallen_starts: 0.2
  network:
    hidden: [128, 128]
  kickstart:
    teachers: [op3-walk, op3-getup, op3-kick, scripted]
    copy_first: 0.06
    weight: 0.04
    fade: 0.8
  league:
    latest: 0.3
    pool: 0.1
    courts: 1
    snapshot_samples: 1500000
  curriculum:
    kind: levels
    slowest: 1
    levels: 3
    promotion: 0.6
gpu:
  samples: 1000000000
  worlds: 4096
  league:
    courts: 4
    snapshot_samples: 40000000
  kickstart:
    copy_first: 0.02
    fade: 0.5
