"""The same as `fer train`."""

import sys

from fer.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
