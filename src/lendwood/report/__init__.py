"""Results as tables, which the terminal and the pages both draw; charts; HTML pages."""
