"""Running cells on folds, and choosing among them from their stored predictions."""
