"""The `fer` command. A subcommand's module is imported only when it runs, so help is instant."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from fer.cli.process import prepare_process, quick_exit
from fer.errors import USER_ERRORS, describe
from fer.feedback import DISPLAY

# Each module has a `main(arguments)`.
COMMANDS = {
    "train": ("fer.cli.train", "train one model, or with -m a sweep"),
    "evaluate": ("fer.cli.evaluate", "compare finished runs, build ensembles, write the report"),
    "export": ("fer.cli.export", "write a run or an ensemble as one ONNX file"),
    "predict": ("fer.cli.predict", "name the expressions in pictures, videos or a camera"),
    "serve": ("fer.cli.serve", "offer a model as a page and an HTTP service"),
    "reproduce": ("fer.cli.reproduce", "run a paper's study, and write its report"),
    "download": ("fer.cli.download", "fetch a data set and check its checksum"),
}


def main(arguments: Sequence[str] | None = None) -> None:
    whole_process = arguments is None
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(prog="fer", description="Facial expression recognition.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(arguments[:1]).command

    prepare_process()
    try:
        from fer.cli.console import ConsoleDisplay

        ending = quick_exit() if whole_process and command == "evaluate" else nullcontext()
        with ending, DISPLAY.set(ConsoleDisplay()):
            try:
                importlib.import_module(COMMANDS[command][0]).main(arguments[1:])
            finally:
                sys.stdout.flush()
    except BrokenPipeError:  # of Hydra's help, which does not go through the console
        from fer.cli.console import out

        out.on_broken_pipe()
    except USER_ERRORS as error:
        from fer.cli.console import show_error

        show_error(describe(error))
        sys.exit(1)
    except ModuleNotFoundError as error:  # an install for prediction alone lacks the rest
        sys.exit(f"Error: `fer {command}` needs {error.name}. Install ferlab with its dependencies.")
    except KeyboardInterrupt:
        sys.exit(130)
