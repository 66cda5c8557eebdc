"""A fitted model of any method: its members, its features and its points."""
