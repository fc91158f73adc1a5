format_version: 1
room: lab                # for the record
gamma: 1.28              # from 0.2 to 5
matrix:                  # a row for each of the room's red, green and blue
- [1.19, -0.24, -0.03]
- [-0.10, 1.44, -0.20]
- [-0.02, -0.31, 1.86]
offset: [-0.03, -0.03, -0.05]
