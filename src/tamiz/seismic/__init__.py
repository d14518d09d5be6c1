"""Catalogs, zones, indicators and aftershock models."""
