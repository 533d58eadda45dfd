"""One file a model. Nothing is imported here, so that light models do not load torch."""
