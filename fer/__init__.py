"""Facial expression recognition: train, compare and ensemble classifiers."""
