"""`polartrack ui`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.cli.options import DeviceOption, MethodOption, ModelOption, ThreadsOption

app = typer.Typer()


@app.command("ui")
def ui(
    video: Annotated[Path, typer.Argument(help="A video file or a folder of images.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in the default browser.")] = True,
    project: Annotated[
        Path | None, typer.Option(help="Where the work is kept.  [default: VIDEO.polartrack]")
    ] = None,
    fps: Annotated[float | None, typer.Option(help="The rate of a folder of images.  [default: 30]")] = None,
    model: ModelOption = DEFAULT_MODEL,
    method: MethodOption = Method.FUSED,
    device: DeviceOption = "cpu",
    threads: ThreadsOption = None,
) -> None:
    """Point at objects in a browser, watch them being tracked, correct and export."""
    import threading
    import webbrowser

    from polartrack.pipeline import load_for
    from polartrack.ui.editor import Editor
    from polartrack.ui.server import HOST, listen, serve
    from polartrack.video import open_video

    with open_video(video, fps=fps, threads=threads) as footage, listen(port) as listener:
        loaded = load_for(footage, model, device, threads)
        project = project or Path(f"{video.resolve() if video.is_dir() else video}.polartrack")
        with closing(Editor(footage, project, model=loaded, method=method, threads=threads)) as editor:
            address = f"http://{HOST}:{listener.getsockname()[1]}/"
            typer.echo(f"Open {address} (Ctrl-C ends it; the work is saved in {project})")
            if browser:
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            with suppress(KeyboardInterrupt):
                serve(editor, listener)
