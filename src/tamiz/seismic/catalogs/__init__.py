"""Reading and downloading earthquake catalogs."""
