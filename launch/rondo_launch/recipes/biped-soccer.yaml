# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Any biped scores in an empty goal, by one policy that is distilled from its walk, its get-up and its kick.
game:
  name: soccer
  stuck_seconds: 12
robot:
  name: op3
teams: [1, 0]
football: true
rewards:
  advance: 0.25
  opening: 0.8
  lookahead: 1
  kick: 0.08
poise:
  down: 0.2
  jerk: 0.04
  effort: 0.01
  awry: 0.005
  sway: 0.05
training:
  warm_start: walk
  samples: 7000000
  worlds: 256
  steps: 48
  epochs: 3
  minibatches: 8
  discount: 0.993
  gae_lambda: 0.96
  exploration: 0.15
  final_exploration: 0.08
  persistence: 0.95
  joint_persistence: 0.4
  kl: 0.09
  student_share: 0.5
  fallen_starts: 0.2
  network:
    hidden: [128, 128]
  kickstart:
    teachers: [walk, getup, kick, scripted]
    copy_first: 0.12
    weight: 0.04
    fade: 1
gpu:
  samples: 300000000
  worlds: 4096
