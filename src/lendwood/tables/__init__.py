"""Files to data frames and back."""
