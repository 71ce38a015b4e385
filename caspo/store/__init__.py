"""Artifacts with manifests, in a folder or on S3."""
