"""A model at work on a problem: its solutions, forks, CaT and the other strategies."""
