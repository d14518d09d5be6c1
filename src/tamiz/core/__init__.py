"""What every other package stands on: rows, schemas, estimator bases and errors."""
