"""Folds, metrics and statistical tests. Returns data and prints nothing."""
