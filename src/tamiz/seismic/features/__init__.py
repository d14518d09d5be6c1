"""What is measured from a catalog: completeness, indicators and labels."""
