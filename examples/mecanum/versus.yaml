format_version: 2
description: Three Burgers and a faster mecanum robot learn against each other.
bodies:
  red: [mecanum.yaml]
game:
  capture_radius: 0.33
training:
  priors: {approach: true}
  samples: 3000000
  league:
    sides: parallel
    latest: 0.5
