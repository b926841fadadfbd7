"""The quantities that the ledger can name, such as `gap sonnet llama workflow=W2`."""

from cmlrs.paper.claims.quantities import agreement, corpus, example, method, outputs, scores
from cmlrs.paper.claims.quantities.registry import Quantity

__all__ = ["Quantity", "agreement", "corpus", "example", "method", "outputs", "scores"]
