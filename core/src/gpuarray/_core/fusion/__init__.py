"""Deferred evaluation: operations are recorded, and computed together when a result is needed."""
