# Three Crazyflies pursue a fourth. Each has the same name here as in Crazyswarm2's crazyflies.yaml.
format_version: 1
policy: pursuit-crazyflie.onnx    # paths count from this file's folder
profile: crazyflie                # crazyflie-standard, to simulate without Crazyswarm2
arena:
  size: [4.0, 4.0]                # the geofence: keep half a metre clear beyond it
  obstacle_radius: 0.15
guard:
  ceiling: 1.1                    # a drone that is higher lands
mocap: motion_capture_tracking    # as Crazyswarm2 starts it, for any body that names a `mocap`
blue: [blue1, blue2, blue3]       # their poses are their own estimates, on /blue1/pose and so on
red: [red1]                       # flown by someone else, unless `opponent` names a policy
obstacles:                        # taller than the ceiling
  - [0.6, -0.5]
  - [-0.7, 0.1]
  - [0.3, 0.8]
