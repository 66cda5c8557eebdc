"""A model on new firms: drift, and back-tests."""
