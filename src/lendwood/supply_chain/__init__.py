"""Indicators from statements, labels, portfolio loss and the simulated book."""
