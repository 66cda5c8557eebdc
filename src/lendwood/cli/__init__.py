"""The command line: it parses options, calls a workflow and prints the result."""
