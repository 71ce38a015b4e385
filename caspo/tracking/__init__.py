"""A run's figures in MLflow."""
