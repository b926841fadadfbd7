"""Source files, read whole into pages of text."""
