"""The model file: a container, and a mapping for each version of its content."""
