"""Dimension weights: five ways to derive them, and whether any weighting can reverse a ranking."""

METHODS = ("ahp", "bwm", "pca", "entropy", "entropy-paper", "regression", "reversal")
ASKED = ("ahp", "bwm")  # of experts
