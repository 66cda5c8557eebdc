"""The demo, and its simulated book."""
