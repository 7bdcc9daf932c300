"""Ensembles over stored probabilities."""
