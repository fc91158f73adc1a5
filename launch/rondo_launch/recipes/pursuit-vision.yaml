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
training:
  priors: {approach: true, facing: true}
  warm_start: pursuit
  samples: 2400000
  worlds: 96
  # The teacher has little left to learn, and the student must learn to look.
  student_share: 0.85
  imitation: 0.1
  steps: 32
  epochs: 4
  kl: 0.025
  gae_lambda: 0.95
  exploration: 0.3
  final_exploration: 0.12
  # Until the tracker can see, a policy gradient would only undo the teamwork that it starts with.
  kickstart:
    teachers: [pursuit]
    copy_first: 0.3
    weight: 0.05
    fade: 1
