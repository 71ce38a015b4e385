"""Runs strategies over problems, and sums their attempts up."""
