"""One function per chart. Each takes plain lists and numbers and returns a figure."""
