"""Running analyses: contexts, the cache and worker processes."""
