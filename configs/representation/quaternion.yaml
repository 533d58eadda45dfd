name: quaternion
