"""From firms' accounts to indicators and labels."""
