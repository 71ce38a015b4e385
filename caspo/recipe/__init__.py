"""The typed recipe that holds every setting."""
