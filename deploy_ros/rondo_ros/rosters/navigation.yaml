# Four Burgers and no motion capture. Copy this file and give the same copy to every robot.
format_version: 1
policy: navigation.onnx     # paths count from this file's folder
profile: turtlebot3-odom
arena:
  size: [5, 4]              # goals must lie within it; or `map: map.yaml`, in place of this and the walls
  walls:                    # for the simulator and for replay: x, y, length and width
    - [0, 1.2, 0.1, 1.6]
    - [0, -1.2, 0.1, 1.6]
blue:                       # x, y and yaw at which each one's odometry is zero
  - {name: blue1, start: [-1.8, 1, 0]}
  - {name: blue2, start: [-1.8, -1, 0]}
  - {name: blue3, start: [1.8, 1, 3.1416]}
  - {name: blue4, start: [1.8, -1, 3.1416]}
