"""The scoring core: the rubric, ratings, and exact means and correlations for any study."""
