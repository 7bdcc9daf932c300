"""`fer serve`: offers a model as a page and as an HTTP service."""

import argparse
import ipaddress
import socket
from collections.abc import Sequence
from contextlib import suppress

import uvicorn

from fer.cli.console import out
from fer.cli.model_options import add_model_options, load_recogniser
from fer.errors import FerError
from fer.feedback import warn
from fer.server.app import create_app

SECONDS_TO_FINISH = 5  # for requests that are under way when it is told to stop


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="fer serve", description="Serve a page and an HTTP service.")
    add = parser.add_argument
    add("--port", type=int, default=8000, metavar="N", help="0 takes a free one (default: %(default)s)")
    add(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="where to listen (default: this computer only)"
    )
    add("--allow-host", action="append", default=[], metavar="NAME", help="a host name that callers may use")
    add_model_options(parser)
    options = parser.parse_args(arguments)
    if not 0 <= options.port < 2**16:
        parser.error("--port takes a number from 0 to 65535")
    app = create_app(load_recogniser(options), [options.host, *options.allow_host])
    config = uvicorn.Config(app, log_level="error", ws="none", timeout_graceful_shutdown=SECONDS_TO_FINISH)
    with _listen(options.host, options.port) as listener, suppress(KeyboardInterrupt):  # its usual end
        _announce(*listener.getsockname()[:2])
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise FerError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits for 40 ms
    return listener


def _announce(host: str, port: int) -> None:
    address = ipaddress.ip_address(host)
    if not address.is_loopback:
        warn("Anyone who can reach this computer can use the service, and pictures travel unencrypted.")
    name = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    out.print(f"Serving on http://{name}:{port}/ until you press Ctrl-C.")
