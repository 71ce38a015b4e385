"""Records, errors, seeds and progress, which every other part uses."""
