"""What each screen shows, and its routes."""
