# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Three Burgers catch a faster evader from fisheye cameras and odometry alone, in four synthetic labs.
game:
  name: pursuit
teams: [3, 1]
camera:
  rooms: [basement, hall, office, workshop]
  # 152° across, and 174° from corner to corner. A flanking pursuer must see the evader and its teammates sideways on.
  lens: {width: 1280, height: 720, fx: 482.5, fy: 482.5, cx: 639.5, cy: 359.5, model: equidistant}
  pitch: 0
  size: [64, 32]
rewards: {capture: 4, encircle: 1.2, approach: 0.3, surround: 1}
training:
  backend: planar
  priors: {facing: true}
  sight:
    kind: multi-tracker
    batch: 96
  warm_start: pursuit
  samples: 60000000
  worlds: 1024
  # Only these worlds are drawn at every step. The rest see through a simulated detector.
  student_share: 0.008
  steps: 32
  epochs: 1
  minibatches: 16
  discount: 0.992
  gae_lambda: 0.95
  persistence: 0.3
  # It starts from good teamwork, which larger steps lose as fast as they gain.
  kl: 0.005
  exploration: 0.3
  final_exploration: 0.18
  phases:
    - after: 45000000
      student_share: 0.04
