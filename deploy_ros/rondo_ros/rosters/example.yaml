# Who plays, and where. Copy this file and give the same copy to every robot.
format_version: 1
policy: pursuit.onnx      # paths count from this file's folder
profile: turtlebot3       # a shipped profile, or a YAML file
arena:
  size: [3.0, 3.0]        # measure yours, in metres: the walls and the geofence follow from it
  obstacle_radius: 0.15
mocap: vrpn_mocap         # or motion_capture_tracking, mocap4r2 or tf
blue:                     # the policy drives these; a name is also a ROS namespace
  - blue1
  - name: blue2
    mocap: Burger2        # its rigid body has another name
  - name: blue3
    profile: turtlebot3-twist
    onboard: false        # true if the robot runs robot.launch.py itself
red:                      # tracked, and driven by someone else
  - red1
obstacles:
  - pillar1               # a rigid body in motion capture
  - pillar2
  - [0.6, -0.5]           # or a fixed place: x and y in metres, from the arena's centre
