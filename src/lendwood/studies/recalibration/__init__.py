"""A model's trees under a new level of PD, or new choices."""
