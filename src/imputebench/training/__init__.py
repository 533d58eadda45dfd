"""The training loop, its device and its checkpoints."""
