"""A run's steps and pairs, as a dataset for other tools."""
