"""The same as `fer evaluate`."""

import sys

from fer.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
