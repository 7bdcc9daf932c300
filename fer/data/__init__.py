"""Readers, splits, augmentation and the DataModules."""
