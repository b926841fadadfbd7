"""The paper: its pinned release, the claims ledger, and its reproduction."""
