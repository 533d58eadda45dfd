"""One run end to end; its folder and its identity."""
