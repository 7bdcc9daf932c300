"""Takes one picture's file from a request, and holds it in memory alone."""

import asyncio
from collections.abc import AsyncGenerator
from http import HTTPStatus
from typing import NamedTuple

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from fer.server import limits

HOW = "Send one picture file's bytes as the body, or as the file of a form. Paths and URLs are not read."
MOST_FIELDS = 16  # of a form, beside its file


class Upload(NamedTuple):
    content: bytes
    name: str | None = None


class _FormInMemory(MultiPartParser):
    spool_max_size = limits.MOST_MEGABYTES * 10**6  # Starlette would write a larger file to disk


async def read_upload(request: Request) -> Upload:
    _check_size(int(request.headers.get("content-length", 0)))
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
                upload = await _from_form(request)
            else:
                upload = Upload(b"".join([chunk async for chunk in _chunks(request)]))
    except (TimeoutError, ClientDisconnect) as error:
        cause = f"The picture did not arrive whole within {limits.UPLOAD_SECONDS} seconds."
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, cause, {"Connection": "close"}) from error
    if not upload.content:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"The request holds no picture. {HOW}")
    return upload


async def _from_form(request: Request) -> Upload:
    parser = _FormInMemory(request.headers, _whole_form(request), max_files=1, max_fields=MOST_FIELDS)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"{error.message} {HOW}") from error
    try:
        file = next((value for _, value in form.multi_items() if isinstance(value, UploadFile)), None)
        return Upload(await file.read(), file.filename) if file else Upload(b"")
    finally:
        await form.close()


async def _whole_form(request: Request) -> AsyncGenerator[bytes]:
    """Starlette's parser takes a form that was cut short for one with no file."""
    end = b""
    async for chunk in _chunks(request):
        end = (end + chunk[-16:])[-16:]
        yield chunk
    if not end.rstrip().endswith(b"--"):
        raise MultiPartException("The form was cut short.")


async def _chunks(request: Request) -> AsyncGenerator[bytes]:
    """A body may come without its length."""
    size = 0
    async for chunk in request.stream():
        _check_size(size := size + len(chunk))
        yield chunk


def _check_size(size: int) -> None:
    if size > limits.MOST_MEGABYTES * 10**6:
        cause = f"The request is larger than {limits.MOST_MEGABYTES} MB. Scale the picture down first."
        raise HTTPException(HTTPStatus.CONTENT_TOO_LARGE, cause)
