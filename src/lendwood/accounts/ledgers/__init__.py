"""Invoice ledgers: reading them, and what they show of a firm on a date."""
