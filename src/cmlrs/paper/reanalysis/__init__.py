"""This project's own analysis of the paper's data, kept apart from the reproduction of its numbers."""
