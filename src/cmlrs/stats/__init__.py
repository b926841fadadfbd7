"""Intervals, comparisons, agreement, weights and the gate, as pure functions."""
