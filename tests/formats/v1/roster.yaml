format_version: 1
policy: run/policy.onnx
profile: profile.yaml
arena: {size: [3.2, 2.4]}
game: {name: soccer, seconds: 45, goal_width: 0.7}
guard: {timeout: 0.4}
mocap: {topic: '/mocap/{name}/pose', rate: 100}
ball: {mocap: Orange}
blue:
  - name: blue1
    mocap: Burger1
red: [{name: red1}]
