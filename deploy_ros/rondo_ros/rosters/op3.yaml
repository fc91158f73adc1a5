# One OP3 against another, in the simulator or on the floor. Copy this file and give the same copy to both robots.
format_version: 1
policy: op3-soccer.onnx     # blue, which attacks the goal at +x; paths count from this file's folder
opponent: op3-soccer.onnx   # red; leave it out to play the simulator's scripted OP3
profile: op3
namespaced: true            # blue1's driver speaks /blue1/robotis/..., and red1's /red1/robotis/...
game:
  name: soccer              # the pitch is the one of training, unless `game` and `arena` say otherwise
blue: [blue1]               # on the floor, write {name: blue1, onboard: true}
red: [red1]
