# Two policies play soccer. Copy this file and give the same copy to every robot.
format_version: 1
policy: soccer-2v2.onnx     # blue, which attacks the goal at +x; paths count from this file's folder
opponent: soccer-2v2.onnx   # red; leave it out if someone else drives red
profile: turtlebot3         # a shipped profile, or a YAML file
arena:
  size: [3.1, 2.3]          # from wall to wall: the lines are `border` inside the walls
game:
  name: soccer
  seconds: 45               # a draw, if no goal has come by then
  goal_width: 0.7
  border: 0.35
  ball_radius: 0.05
mocap:
  topic: /vrpn_mocap/{name}/pose
ball: ball                  # its rigid body, or a section with a topic of its own
blue: [blue1, blue2]        # a name is also a ROS namespace
red: [red1, red2]
