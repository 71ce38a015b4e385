"""Confidence-aware step-wise preference optimisation."""
