"""Confidence and step labels for solutions that a user already has."""
