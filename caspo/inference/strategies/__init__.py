"""Ways to answer a problem. All use one solver, so all count tokens alike and share equal samples."""
