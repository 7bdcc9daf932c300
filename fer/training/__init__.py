"""Runs one job: from a config to a finished run folder."""
