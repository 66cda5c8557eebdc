"""Every sentence, by id, in a folder for each language; and messages as data."""
