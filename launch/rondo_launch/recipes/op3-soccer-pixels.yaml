# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: An OP3 plays soccer on an ordinary pitch, by one network from its head camera's pixels to all 20 joints.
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
  looks:
    ball: {colours: white, patches: [black, black, navy, darkred, dimgrey]}
    blue_goal: white
    red_goal: white
    lines: white
    floor: ["#2e7d32", "#1b5e20", "#4c9a3c", "#2f6b4a"]
  boards: [0.1, 1]
  exposure: [0.45, 1.5]
  white_balance: 0.25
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
  sight:
    kind: pixels
    batch: 160
    recall: 40
    strange_rooms: 0.15
    curiosity: 20
  warm_start: op3-soccer
  samples: 9000000
  worlds: 256
  student_share: 0.02
  steps: 64
  epochs: 3
  minibatches: 8
  learning_rate: 0.0015
  discount: 0.993
  gae_lambda: 0.96
  exploration: 0.11
  final_exploration: 0.05
  persistence: 0.9
  joint_persistence: 0.4
  kl: 0.3
  mixed_precision: true
  scattered_starts: 0.3
  network:
    hidden: [128, 128]
  kickstart:
    teachers: [op3-soccer]
    copy_first: 0.8
    weight: 1
    fade: 1
  league:
    opponents: [random]
  # Looking is learned on the simulated detector, and then more and more of the worlds are rendered.
  phases:
    - after: 4000000
      student_share: 0.14
    - after: 7000000
      student_share: 0.35
      epochs: 2
