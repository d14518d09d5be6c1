"""All that Tamiz knows of run folders in earlier formats."""
