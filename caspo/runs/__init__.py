"""A run's folder, its history and its summary."""
