"""The torch modules that the models train."""
