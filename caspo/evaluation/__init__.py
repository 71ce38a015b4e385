"""Grading, answering strategies and metrics."""
