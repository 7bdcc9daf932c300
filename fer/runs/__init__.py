"""The run folder: the one place that writes, finds and reads it."""
