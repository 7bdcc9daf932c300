"""The same as `fer evaluate`."""

import sys

from fer.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "evaluate")
    main()
