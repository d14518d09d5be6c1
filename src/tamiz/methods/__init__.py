"""The table of names, preparations and standard learners."""
