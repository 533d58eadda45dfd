"""Scores for filled gaps and restored rotations."""
