"""Over-, under- and hybrid samplers."""
