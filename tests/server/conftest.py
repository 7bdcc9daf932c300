import socket
import threading

import pytest
import uvicorn

from fer.inference import Recogniser
from fer.server.app import create_app
from tests.inference.conftest import model, patch_finder  # noqa: F401


@pytest.fixture
def address(model, patch_finder):  # noqa: F811
    """Of a service whose model names the colour of each bright patch."""
    app = create_app(Recogniser(model), ["lab.example"])
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()
