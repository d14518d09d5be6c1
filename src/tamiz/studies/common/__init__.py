"""What the studies share: settings, reading tables into data sets, and writing a run."""
