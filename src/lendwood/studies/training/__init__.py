"""From prepared rows to a validated, calibrated model."""
