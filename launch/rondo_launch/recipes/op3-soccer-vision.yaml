# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: An OP3 plays soccer from its head camera in four synthetic labs, from pixels to all 20 joints.
game:
  name: soccer
  goal_width: 0.8
  border: 0.5
  ball_radius: 0.07
  stuck_seconds: 12
robot:
  name: op3
teams: [1, 1]
arena:
  size: [6, 5]
camera:
  rooms: [basement, hall, office, workshop]
  # They have 3.2 m of clear floor.
  enlarge: 2
  delay: [0.03, 0.08]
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
  awry: 0.002
  sway: 0.05
training:
  priors: {gaze: true}
  warm_start: op3-soccer
  samples: 4000000
  worlds: 256
  student_share: 0.9
  imitation: 0.1
  steps: 32
  minibatches: 8
  discount: 0.993
  gae_lambda: 0.96
  exploration: 0.1
  final_exploration: 0.07
  persistence: 0.95
  joint_persistence: 0.4
  kl: 0.04
  network:
    hidden: [128, 128]
  sight:
    epochs: 2
    batch: 128
  # Until the tracker can see, a policy gradient would only undo what it knows.
  kickstart:
    teachers: [op3-soccer]
    copy_first: 0.25
    weight: 0.05
    fade: 1
  league:
    opponents: [scripted, random, random]
gpu:
  samples: 400000000
  worlds: 4096
  sight:
    epochs: 1
    batch: 4096
  kickstart:
    copy_first: 0.02
    fade: 0.3
