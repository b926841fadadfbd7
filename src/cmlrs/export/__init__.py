"""A study's data files, citations and audit pack."""
