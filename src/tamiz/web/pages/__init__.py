"""The pages. Each module has the views of one screen, and its `ROUTES`."""
