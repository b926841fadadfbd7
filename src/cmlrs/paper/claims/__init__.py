"""The paper's claims: the ledger in `verify/`, the quantities that it names, and their verification."""
