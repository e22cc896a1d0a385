"""A TraX tracker for vot-toolkit, which runs it as `python -m polartrack.integrations.vot`.

The variables POLARTRACK_MODEL, POLARTRACK_METHOD and POLARTRACK_DEVICE choose the tracker.
"""

import os
from pathlib import Path
from typing import Any

import polartrack
from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.errors import needs_extra
from polartrack.result import Status
from polartrack.video import read_image

with needs_extra("vot"):
    import trax


def serve(**options: Any) -> None:
    """Answer the toolkit until it says quit. The options are those of `polartrack.Tracker`."""
    tracker, rotated = polartrack.Tracker(**options), False
    # `rptpp` cannot turn, so it asks the toolkit for upright boxes.
    regions = [trax.Region.RECTANGLE] + [trax.Region.POLYGON] * (options.get("method") != Method.RPTPP)
    with trax.Server(regions, [trax.Image.PATH], tracker_name="polartrack") as server:
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            image = read_image(Path(request.image[trax.ImageChannel.COLOR].path()))
            if request.type == trax.TraxStatus.INITIALIZE:
                given = request.objects[0][0]
                rotated = given.type == trax.Region.POLYGON
                result = tracker.init(image, list(given) if rotated else given.bounds())
            else:
                result = tracker.update(image)
            if rotated:
                region = trax.Polygon.create([(x, y) for x, y in result.polygon.tolist()])
            else:
                region = trax.Rectangle.create(*result.box)
            server.status([(region, {"confidence": 0.0 if result.status == Status.LOST else result.score})])


if __name__ == "__main__":
    serve(
        model=os.environ.get("POLARTRACK_MODEL", DEFAULT_MODEL),
        method=os.environ.get("POLARTRACK_METHOD", Method.FUSED),
        device=os.environ.get("POLARTRACK_DEVICE", "cpu"),
    )
