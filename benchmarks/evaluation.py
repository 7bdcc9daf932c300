"""Times `evaluate.py` on a folder of FER-2013 runs, and keeps its tables.

Usage: python -m benchmarks.evaluation NAME OUTPUT_DIR
"""

import sys

from benchmarks.timing import save, time_python

if __name__ == "__main__":
    name, output_dir = sys.argv[1:]
    save(
        "evaluation",
        name,
        time_python("evaluate.py", "ensemble=weighted", f"output_dir={output_dir}").record(),
    )
