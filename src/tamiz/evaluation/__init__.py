"""Splits, metrics, vote search, intervals and ranks."""
