import pytest

from polartrack.errors import InputError
from polartrack.pipeline import Target
from polartrack.pipeline.boxes import Mark, gather, parse_mark, read_marks

BOX = (10.5, 20, 30, 40)


@pytest.mark.parametrize(
    "text",
    [
        "10.5,20,30,40",
        " 10.5, 20, 30, 40, ",
        "10.5\t20 30  40",
        "10,5;20;30;40",
        "10,5 20 30 40",
        "(10.5, 20, 30, 40)",
        "[1.05e1 20. 30. 40.]",
        "array([10.5, 20. , 30. , 40. ], dtype=float32)",
        "(np.float64(10.5), np.int64(20), 30, 40)",
        "Box(x=10.5, y=20, w=30, h=40)",
        "x=10.5,y=20,w=30,h=40",
        "W: 30px H: 40px X: 10.5px Y: 20px",
        '{"left": 10.5, "top": 20, "width": 30, "height": 40}',
        "x1=10.5 y1=20 x2=40.5 y2=60",
        "10.5\N{FULLWIDTH COMMA}20\N{FULLWIDTH COMMA}30\N{FULLWIDTH COMMA}40",
    ],
)
def test_typed_boxes(text):
    assert parse_mark(text) == (None, None, BOX)
    assert parse_mark(f"red ball@1:30={text}") == ("red ball", "1:30", BOX)
    assert parse_mark(f"ball={text}") == ("ball", None, BOX)


def test_corners_and_geometry_strings():
    assert (
        parse_mark("(1,2) (3,4) (5,6) (7,8)").region
        == parse_mark("1,2,3,4,5,6,7,8").region
        == (*range(1, 9),)
    )
    assert parse_mark("30x40+10-2").region == (10, -2, 30, 40)


@pytest.mark.parametrize(
    "text", ["", "1,2,3", "1,2,3,4,5", "a,b,c,d", "nan,1,2,3", "1,5 2,5 3,5 4,5", "x=1 y=2 w=3", "10%,1,2,3"]
)
def test_unclear_boxes_are_refused(text):
    with pytest.raises(InputError, match="box"):
        parse_mark(text)


def test_names_join_keyframes():
    marks = [Mark(None, None, BOX), Mark("0", None, BOX), Mark("0", "9", BOX)]
    assert gather(marks) == [Target("1", {None: BOX}), Target("0", {None: BOX, "9": BOX})]
    with pytest.raises(InputError, match="two boxes"):
        gather([*marks, Mark("0", "9", (1, 2, 3, 4))])


@pytest.mark.parametrize(
    "text",
    [
        "target,frame,x,y,w,h\nball,7,10.5,20,30,40\n",
        "\ufeffBoxes;;\r\n\r\nName; Frame; Left; Top; W (px); Height;\r\nball;7;10,5;20;30;40;\r\n;;;\r\n",
        'frame,name,box\n7.0,ball,"10.5,20,30,40"\n',
        "frame,time,target,status,x,y,w,h\n7,0.2,ball,tracking,10.5,20,30,40\n8,0.3,ball,lost,,,,\n",
        "Boxes for clip 3\n# a note\n\nball@7=10.5 20 30 40\n",
    ],
)
def test_box_files(tmp_path, text):
    (tmp_path / "boxes.csv").write_text(text, encoding="utf-8")
    assert read_marks(tmp_path / "boxes.csv") == [("ball", "7", BOX)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no boxes"),
        ("1,2,3,4\n1,2,3\n", "line 2"),
        ("x,y,w,h\n1,2,3,\n", "line 2: the box is missing"),
        ("x,y,w,h\n1,5,2,3,4\n", "more cells"),
        ("#DIV/0!,2,3,4\n1,2,3,4\n", "line 1"),
        ("x;y;w;h\n1,024;2;3;4\n", "thousands"),
        ("x,y,w,h,X\n1,2,3,4,5\n", "two columns"),
    ],
)
def test_bad_box_files(tmp_path, text, message):
    (tmp_path / "boxes.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_marks(tmp_path / "boxes.csv")
