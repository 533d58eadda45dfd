"""Rotations, skeletons and virtual accelerometers."""
