game:
  name: soccer
  seconds: 0.6
  goal_width: 0.7
  border: 0.35
  ball_radius: 0.05
  stuck_seconds: 8.0
teams:
- 1
- 1
team: blue
opponent_speed: 1.0
robot:
  name: turtlebot3
  mjcf:
  substeps:
  planar: false
bodies:
  blue: []
  red: []
arena:
  size:
  - 3.1
  - 2.3
  obstacles: 0
  obstacle_radius: 0.15
density:
failures: 0.0
senses:
  range: 5.0
  neighbours: 6
  occlusion: true
  timeout: 0.5
sensors:
  position_noise: 0.003
  heading_noise: 0.01
  wheel_noise: 0.15
  delay:
  - 0.0
  - 0.08
  dropout: 0.05
  message_loss: 0.2
  message_delay:
  - 0.0
  - 0.3
  joint_noise: 0.002
  joint_delay: 0.01
  gyro_noise: 0.02
  gyro_bias: 0.02
  accelerometer_noise: 0.2
  accelerometer_range: 19.6
  imu_lag: 0.012
  imu_angle: 0.035
  imu_offset: 0.005
camera:
randomisation:
  mass:
  - 0.8
  - 1.3
  friction:
  - 0.6
  - 1.2
  motor_strength:
  - 0.7
  - 1.2
  command_delay:
  - 0.0
  - 0.06
  push_interval: 4.0
  push_speed: 0.2
  joint_offset: 0.05
  payload: 0.5
  ball_size:
  - 0.85
  - 1.15
  ball_mass:
  - 0.03
  - 0.12
  ball_friction:
  - 0.4
  - 1.0
  ball_rolling:
  - 0.008
  - 0.025
  ball_bounce:
  - 0.0
  - 0.0
dynamics:
opponent_dynamics:
rewards:
  goal: 1.0
  advance: 0.3
  opening: 0.6
  approach: 0.3
  lookahead: 0.0
poise:
  down: 0.5
  jerk: 0.5
  effort: 0.1
  awry: 0.1
  sway: 1.0
format_version: 1
description: A tiny league, kept as an example of the formats.
training:
  scheme: concurrent
  samples: 120
  worlds: 8
  steps: 4
  epochs: 1
  minibatches: 1
  learning_rate: 0.001
  kl: 0.02
  discount: 0.99
  gae_lambda: 0.92
  clip: 0.2
  entropy: 0.001
  exploration: 0.4
  final_exploration:
  persistence: 0.9
  joint_persistence: 0.5
  fallen_starts:
  student_share: 0.25
  imitation: 1.0
  checkpoint_seconds: 20.0
  network:
    encoder: pooled
    local: false
    message: 0
    embedding: 4
    memory: 4
    latent: 4
    hidden:
    - 8
  barrier:
    enabled: true
    margin: 0.02
  sight:
    learning_rate: 0.002
    batch: 256
    epochs: 1
  roles:
  - all
  turnover:
    fewest:
    fail: 0.0
    leave: 0.0
    join: 0.0
  league:
    opponents:
    - scripted
    latest: 0.25
    pool: 0.25
    snapshot_samples: 80
    courts: 1
    hardness: 2.0
    sides: one
    turn: 20
  shaping:
    anneal: false
    floor: 0.1
  curriculum:
    kind: none
    slowest: 0.5
    levels: 5
    promotion: 0.75
  warm_start:
  kickstart:
    teachers: []
    weight: 0.5
    fade: 0.3
    copy_first: 0.0
  logged_starts:
    logs: []
    share: 0.5
    seconds: 10.0
    fade: 0.5
  experience:
    record: 1
    runs: []
    weight: 0.3
