"""Training, comparing, monitoring and inspecting, each with its results."""
