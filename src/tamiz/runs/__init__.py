"""A study's results on disk, and predicting from them."""
