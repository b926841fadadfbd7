"""A loopback server that speaks each provider's wire format. It is for tests and benchmarks, and is no model."""
