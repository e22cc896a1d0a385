import numpy as np
import supervision as sv

from polartrack.integrations.supervision import to_detections
from polartrack.result import Result, Status
from tests.formats.tracks import FRAMES, make_row


def test_lost_targets_are_left_out_and_ids_hold():
    rows = [make_row(0, "0", Status.LOST), make_row(0, "1"), make_row(0, "ball", box=(1, 2, 3, 4))]
    detections = to_detections(rows)
    np.testing.assert_array_equal(detections.xyxy, [[40, 40, 88, 88], [1, 2, 4, 6]])
    assert detections.tracker_id.tolist() == [1, to_detections(rows[2]).tracker_id[0]]
    assert detections["class_name"].tolist() == ["1", "ball"]
    assert len(to_detections(rows[0])) == 0


def test_annotators_draw_a_plain_result():
    row = make_row(0)
    detections = to_detections(Result(row.box, row.polygon, 0, 1, Status.TRACKING))
    for annotator in (sv.BoxAnnotator(), sv.OrientedBoxAnnotator(), sv.LabelAnnotator()):
        assert (annotator.annotate(FRAMES[0].copy(), detections) != FRAMES[0]).any()
