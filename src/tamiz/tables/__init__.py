"""From files to frames, and the roles of their columns."""
