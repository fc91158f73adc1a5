# Hide-and-seek under motion capture, which also tracks box1 and box2. Give the same copy to every robot.
format_version: 1
policy: hide-and-seek.onnx    # paths count from this file's folder
opponent: hide-and-seek-opponent.onnx
profile: turtlebot3
arena:
  size: [4, 4]
  walls:                      # x, y, length and width; they block sight
    - [-1.4, 0.7, 1.2, 0.1]
    - [0.6, 1.5, 0.1, 1]
    - [1.5, -0.4, 1, 0.1]
    - [-0.5, -1.45, 0.1, 1.1]
    - [0.1, 0.1, 0.1, 0.7]
blue: [blue1, blue2, blue3]
red: [red1]
