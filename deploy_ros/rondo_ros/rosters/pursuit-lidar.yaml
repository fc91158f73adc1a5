# Pursuit with no motion capture. Copy this file and give the same copy to every robot.
format_version: 1
policy: pursuit-lidar.onnx    # paths count from this file's folder
profile: turtlebot3-odom
arena:
  size: [3, 3]
blue:                         # x, y and yaw at which each one's odometry is zero
  - {name: blue1, start: [-1.2, 1.1, 0]}
  - {name: blue2, start: [-1.2, 0, 0]}
  - {name: blue3, start: [-1.2, -1.1, 0]}
red:                          # only the referee and the recorder read its odometry
  - {name: red1, start: [1.1, 0, 3.1416]}
obstacles:                    # for the simulator and for replay; robots see them by lidar
  - [0, 0.6]
  - [-0.3, -0.6]
  - [0.7, -0.7]
