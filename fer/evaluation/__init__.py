"""The `evaluate` command: from finished runs to tables, ensembles and a report."""
