"""The routes of each screen. Its template has the same name."""
