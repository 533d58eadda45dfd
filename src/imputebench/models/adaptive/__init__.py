"""The estimators that `adaptive_imputer` combines. All learn from the one recording that they fill."""
