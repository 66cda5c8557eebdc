"""Financial statements: reading them, their calendar, and the ratios made of them."""
