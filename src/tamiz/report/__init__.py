"""Charts and pages, drawn from a finished run."""
