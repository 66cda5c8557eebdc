"""The scoring page and its JSON API."""
