# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: One Burger plays soccer on an ordinary pitch, by one network from its camera's pixels to its wheels.
game:
  name: soccer
teams: [1, 1]
camera:
  rooms: [basement, hall, office, workshop]
  looks:
    ball: {colours: white, patches: [black, black, navy, darkred, dimgrey]}
    blue_goal: white
    red_goal: white
    lines: white
    floor: ["#2e7d32", "#1b5e20", "#4c9a3c", "#2f6b4a"]
  boards: [0.1, 1]
  exposure: [0.45, 1.5]
  white_balance: 0.25
rewards:
  draw: 0.5
training:
  backend: planar
  sight:
    kind: pixels
    batch: 192
  samples: 13000000
  worlds: 512
  student_share: 0.06
  steps: 32
  minibatches: 8
  discount: 0.993
  gae_lambda: 0.95
  exploration: 0.3
  final_exploration: 0.12
  learning_rate: 0.002
  kl: 0.08
  mixed_precision: true
  scattered_starts: 0.25
  network:
    hidden: [128, 96]
  kickstart:
    teachers: [scripted]
    copy_first: 0.12
    weight: 0.1
    fade: 0.6
  league:
    opponents: [random, varied]
  # Looking is learned on the simulated detector, and then more and more of the worlds are rendered.
  phases:
    - after: 6000000
      student_share: 0.2
    - after: 11000000
      student_share: 0.5
      league: {latest: 0.1}
