"""Checks a recipe before GPU hours are spent on it. Nothing here loads weights or imports torch."""
