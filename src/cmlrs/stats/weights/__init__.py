"""Dimension weights: five ways to derive them, and whether any weighting can reverse a ranking."""
