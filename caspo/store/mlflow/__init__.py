"""Where MLflow is, and its client."""
