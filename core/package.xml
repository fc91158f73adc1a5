<?xml version="1.0"?>
<package format="3">
  <name>rondo_core</name>
  <version>0.1.0</version>
  <description>What a robot needs of Rondo: readings, camera frames, the policy file and its runner, the guard and the match log.</description>
  <maintainer email="maintainers@rondo.invalid">The Rondo project</maintainer>
  <license>Apache-2.0</license>

  <!-- The rest comes from pip, OpenCV too, since Ubuntu's is older than 4.10: see requirements.txt. -->
  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
