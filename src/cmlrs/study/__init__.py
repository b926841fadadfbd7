"""A study: `study.toml`, its append-only records, and the work that fills them."""
