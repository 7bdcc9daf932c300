"""Optimisers, callbacks, and the functions that run jobs and sweeps."""
