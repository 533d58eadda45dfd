"""Diagnosis and repair of a user's own file."""
