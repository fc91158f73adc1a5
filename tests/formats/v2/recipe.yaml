game:
  name: gas_leak
  code: gas_leak.py:GasLeak
  seconds: 15.0
  reach: 0.4
teams:
- 2
- 0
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
  - 3.0
  - 3.0
  obstacles: 3
  obstacle_radius: 0.15
  objects:
  - name: crate
    shape: box
    size:
    - 0.3
    - 0.3
    - 0.15
    mass: 1.0
    friction: 0.5
    radius: 0.05
  - name: toy
    shape: ball
    size:
    - 0.3
    - 0.3
    - 0.15
    mass: 1.0
    friction: 0.5
    radius: 0.05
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
  custom:
  - gas_leak.py:Nose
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
rewards: {}
reward_terms:
  upwind:
    code: gas_leak.py:upwind
    weight: 1.0
poise:
  down: 0.5
  jerk: 0.5
  effort: 0.1
  awry: 0.1
  sway: 1.0
format_version: 2
description: ''
training:
  algorithm: td3.py:TD3
  scheme: concurrent
  samples: 3000000
  worlds: 256
  steps: 16
  epochs: 2
  minibatches: 4
  learning_rate: 0.001
  kl: 0.02
  discount: 0.97
  gae_lambda: 0.92
  clip: 0.2
  entropy: 0.001
  exploration: 0.4
  final_exploration: 0.15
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
    embedding: 24
    memory: 48
    latent: 32
    hidden:
    - 96
    - 64
  adapter:
  observations:
  - gas_leak.py:slope
  priors:
    approach:
      speed: 0.5
    quarry:
      ring: 1.5
      surrounded: 2.0
      oncoming: 0.9
      under_way: 0.25
    spacing:
      eager: 1.6
      elbow_room: 2.0
      push: 0.6
      closing_in: 0.8
      straight: 0.3
    search:
      sweep: 2.0
      drift: 0.7
    claim:
      weight: 1.0
    facing:
      pull: 1.5
      least_ahead: 0.25
    gait:
      scale: 1.0
    getup:
      patience: 1.5
      lying: 0.75
    gaze:
      reach: 0.5
      widest_pan: 1.4
      least_dip: 0.22
      low_in_view: 0.2
      search_seconds: 3.0
      search_pan: 1.2
      search_dip: 0.55
      unsure: 0.55
      lost: 0.85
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
    latest: 0.0
    pool: 0.0
    snapshot_samples: 1000000
    courts: 4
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
    record: 0
    runs: []
    weight: 0.3
