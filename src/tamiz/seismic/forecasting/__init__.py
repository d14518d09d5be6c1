"""A forecast for one moment, from the space-time model fitted up to that moment."""
