"""Draws a finished evaluation as a page, and as files for a paper. It computes no figure."""
