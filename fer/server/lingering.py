"""Lets a refused caller finish sending. Many read no answer until then, and would see a broken pipe."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fer.server import limits


class Lingering:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread = scope.get("method") == "POST"

        async def receive_noting_the_end() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def send_then_drain(message: Message) -> None:
            if unread and message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})  # the whole answer goes out at once
                size = 0
                with suppress(TimeoutError):
                    async with asyncio.timeout(limits.DRAIN_SECONDS):
                        while unread and size <= limits.DRAINED_MEGABYTES * 10**6:
                            size += len((await receive_noting_the_end()).get("body", b""))
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, receive_noting_the_end, send_then_drain)
