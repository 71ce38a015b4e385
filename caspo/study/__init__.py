"""Several recipes over several seeds, compared on the same problems."""
