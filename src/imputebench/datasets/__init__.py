"""Files to recordings, split by subject."""
