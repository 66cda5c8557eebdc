"""The whole job in a browser, on the files of one folder."""
