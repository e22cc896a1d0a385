"""The editor over HTTP, for a browser on this machine only."""

import os
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, TypeVar

from polartrack.errors import InputError, PolartrackError, needs_extra
from polartrack.geometry import Pose
from polartrack.ui.editor import Editor

with needs_extra("ui"):
    import uvicorn
    from fastapi import Body, FastAPI, Request, Response
    from fastapi.responses import JSONResponse
    from fastapi.staticfiles import StaticFiles

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
T = TypeVar("T")
_Field = Annotated[T, Body(embed=True)]  # FastAPI does not look into a generic `type` alias


def listen(port: int) -> socket.socket:
    """Take a port on the loopback address; 0 for any free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"cannot use port {port} ({os.strerror(error.errno or 0)}): pass another --port"
        ) from error


def serve(editor: Editor, listener: socket.socket) -> None:
    """Answer until Ctrl-C."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = create_app(editor, listener.getsockname()[1])
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])


def create_app(editor: Editor, port: int) -> FastAPI:
    app = FastAPI(openapi_url=None)
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return JSONResponse({"detail": f"open the page at http://{HOST}:{port}/"}, 403)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(PolartrackError)
    def refuse(_: Request, error: PolartrackError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    @app.get("/frames/{number}")
    def picture(number: int, preview: bool = False) -> Response:
        data, media_type = editor.pictures.encode(number, preview)
        return Response(data, media_type=media_type)

    @app.get("/api/state")
    def state(frame: int = 0, follow: bool = False) -> Response:
        return JSONResponse(editor.state(frame, follow))

    @app.post("/api/draw")
    def draw(frame: _Field[int], pose: _Field[Pose], id: _Field[str | None] = None) -> str:
        return editor.draw(id, frame, pose)

    @app.post("/api/rename")
    def rename(id: _Field[str], name: _Field[str]) -> None:
        editor.rename(id, name)

    @app.post("/api/remove")
    def remove(id: _Field[str]) -> None:
        editor.remove(id)

    @app.post("/api/clear")
    def clear(id: _Field[str], frame: _Field[int]) -> None:
        editor.clear(id, frame)

    @app.post("/api/track")
    def track(frame: _Field[int], backward: _Field[bool] = False, id: _Field[str | None] = None) -> str:
        return editor.track(frame, backward, id)

    @app.post("/api/export")
    def export(kind: _Field[str], smooth: _Field[float | None] = None) -> str:
        return editor.export(kind, smooth)

    app.post("/api/stop")(editor.stop)
    app.post("/api/undo")(editor.undo)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
