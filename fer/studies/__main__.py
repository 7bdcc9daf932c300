import signal
import sys

from fer.console import show_error
from fer.errors import USER_ERRORS, describe
from fer.studies.command import main

if __name__ == "__main__":  # a job on several devices imports this module again
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except USER_ERRORS as error:
        show_error(describe(error))
        sys.exit(1)
