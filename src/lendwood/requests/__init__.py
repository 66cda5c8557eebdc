"""What can be asked: each option once, and a request for each command. Quick to import."""
