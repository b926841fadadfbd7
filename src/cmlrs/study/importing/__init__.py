"""Outputs and ratings made elsewhere, brought into a study."""
