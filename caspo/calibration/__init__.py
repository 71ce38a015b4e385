"""Fits a model's confidence to the outcomes of its own solutions."""
