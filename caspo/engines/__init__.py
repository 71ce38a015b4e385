"""Text generation with exact per-token entropy, behind one protocol."""
