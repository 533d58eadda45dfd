"""Gaps and noise: each is `(recording, rng) -> recording`."""
