"""One module per stage: each reads artifacts and writes artifacts."""
