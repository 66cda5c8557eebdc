"""Binary trees over columns cut into bins, where a missing value goes wholly to one side."""
