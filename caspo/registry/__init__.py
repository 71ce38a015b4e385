"""The MLflow model registry: versions, their promotion, and loading them."""
