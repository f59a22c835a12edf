"""Tools for developing the add-on. They are not installed with it."""
