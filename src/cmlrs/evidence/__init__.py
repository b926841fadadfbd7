"""Trace an output's figures, quotations and citations to its sources, with no model."""
