"""Compares finished runs, and returns plain results, which the console, the page and Python each show."""
