"""The two papers' studies, each run whole and ended with its report."""
