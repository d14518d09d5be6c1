"""Cells, the runner and the run folder."""
