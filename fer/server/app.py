"""The service's routes. Its answers are the rows of `fer predict`."""

import asyncio
import io
import itertools
from collections.abc import AsyncIterator, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import numpy as np
from PIL import UnidentifiedImageError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from fer.errors import FerError
from fer.imaging.pictures import TooLargeError, decode_picture
from fer.inference.animation import moves, open_image, pages_of
from fer.inference.colours import colours_of, ink_on
from fer.inference.recogniser import Recogniser
from fer.inference.rows import columns, rows_of
from fer.parallel import WORKERS
from fer.server import limits
from fer.server.guard import Guard
from fer.server.lingering import Lingering
from fer.server.openapi import describe_service
from fer.server.uploads import Upload, read_upload

PAGE = Path(__file__).with_name("page")
ONE_STILL = (
    "The service takes one still picture. For a video, an animation or several pages, use fer predict."
)


def create_app(recogniser: Recogniser, host_names: Collection[str] = ()) -> Starlette:
    """It answers to `host_names`, to `localhost` and to addresses."""
    service = _Service(recogniser)
    colours = colours_of(recogniser.classes).items()
    classes = [{"name": name, "colour": colour, "ink": ink_on(colour)} for name, colour in colours]
    return Starlette(
        routes=[
            Route("/", lambda _: FileResponse(PAGE / "index.html")),
            Route("/predict", service.predict, methods=["POST"]),
            _constant("/health", {"status": "ok"}),
            _constant("/model", {"classes": classes, "most_megabytes": limits.MOST_MEGABYTES}),
            _constant("/openapi.json", describe_service(recogniser.classes)),
            Mount("/page", StaticFiles(directory=PAGE)),
        ],
        middleware=[Middleware(Lingering), Middleware(Guard, host_names)],
        exception_handlers={HTTPException: _refusal},
        lifespan=service.working,
    )


class _Service:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._places = asyncio.Semaphore(limits.MOST_CALLERS)

    @asynccontextmanager
    async def working(self, _: Starlette) -> AsyncIterator[None]:
        # Threads of its own, as each builds a detector and holds a decoded picture.
        with ThreadPoolExecutor(WORKERS) as self._workers:
            yield

    async def predict(self, request: Request) -> JSONResponse:
        if self._places.locked():
            cause = f"{limits.MOST_CALLERS} callers are being served. Try again in a moment."
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, cause, {"Retry-After": "1"})
        async with self._places:
            upload = await read_upload(request)
            return JSONResponse(await asyncio.wrap_future(self._workers.submit(self._answer, upload)))

    def _answer(self, upload: Upload) -> dict[str, Any]:
        try:
            picture = _one_picture(upload.content, upload.name or "The body")
        except TooLargeError as error:
            raise HTTPException(HTTPStatus.CONTENT_TOO_LARGE, str(error)) from error
        except FerError as error:
            raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from error
        faces = self._recogniser.faces_in(picture)
        rows = rows_of(upload.name or "picture", 0, None, faces) if faces else []
        headings = columns(self._recogniser.classes, timed=False)
        found = [{heading: row[heading] for heading in headings} for row in rows]
        return {"width": picture.shape[1], "height": picture.shape[0], "faces": found}


def _one_picture(content: bytes, name: str) -> np.ndarray:
    try:
        picture = decode_picture(io.BytesIO(content), name, limits.MOST_MEGAPIXELS)
    except FerError as error:
        if isinstance(error.__cause__, UnidentifiedImageError):  # FFmpeg is not asked, as it can follow paths
            raise FerError(f"{name} is not a whole picture (its format is unknown). {ONE_STILL}") from error
        raise
    with open_image(content, name) as image:
        if moves(image) or list(itertools.islice(pages_of(image), 1, 2)):
            raise FerError(f"{name} holds several pictures. {ONE_STILL}")
    return picture


def _constant(path: str, content: dict[str, Any]) -> Route:
    async def answer(_: Request) -> JSONResponse:
        return JSONResponse(content)

    return Route(path, answer)


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
