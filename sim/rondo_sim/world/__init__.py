"""The physics of many worlds: a scene, and the robots and objects in it."""
