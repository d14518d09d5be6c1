"""Bagging and boosting for imbalanced classes."""
