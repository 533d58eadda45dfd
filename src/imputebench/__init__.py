"""Benchmark and repair gaps in IMU recordings and noise in motion capture."""
