"""Hydra configs, installed as `fer.conf`."""
