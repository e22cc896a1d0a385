import re

import pytest

from polartrack.errors import InputError
from polartrack.formats import read_track
from tests.formats.tracks import export, make_row


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


def rows_reversed(text):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(rows[::-1])


@pytest.mark.parametrize(
    "resave",
    [
        semicolons,
        rows_reversed,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: text.upper().replace("BALL", "ball"),
        lambda text: "sep=;\nMy track;;\n\n" + semicolons(text) + ";;;;\n\n",
        lambda text: re.sub(r"\.?0+(?=[,\n])", "", text.replace("0.000", "0.0e+0")).replace("e+", "e+0"),
        lambda text: re.sub(r"(?m),+$", "", text),
        lambda text: "".join(f"note,{','.join(line.split(',')[::-1])}\n" for line in text.splitlines()),
    ],
)
def test_a_spreadsheet_changes_nothing(tmp_path, resave):
    clean = export(tmp_path / "clean.csv").read_text()
    (tmp_path / "saved.csv").write_bytes(resave(clean).encode())
    rows = list(read_track(tmp_path / "saved.csv").of("ball"))
    assert export(tmp_path / "again.csv", rows=rows).read_text() == clean


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_round_trip(tmp_path, ending):
    names = ["=sum", "'quoted", 'a,"b";c', "é\nß", "007"]
    rows = [make_row(3, name) for name in names]
    back = read_track(export(tmp_path / f"t.{ending}", rows=rows)).at(3)
    assert [(row.target, row.time, row.geometry) for row in back] == [
        (r.target, r.time, r.geometry) for r in rows
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("42.000", "forty", "line 2: x is 'forty'"),
        ("42.000", "", "line 2: x is ''"),
        ("42.000", '"1,042"', "line 2: .* thousands separators"),
        ("42.000", "42,000", "line 2 has more cells"),
        ("48.000", "-48", "line 2: .* positive"),
        ("\n1,", "\n1.5,", "line 2: frame is '1.5'"),
        ("\n1,", "\n2,", "repeats"),
        ("tracking", "fine", "line 2: status is 'fine'"),
        ("angle", "turn", "column 'angle'"),
        ("frame", "picture", "no header line"),
    ],
)
def test_faults_are_named(tmp_path, old, new, message):
    path = export(tmp_path / "t.csv")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        read_track(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "no header"), (b"\xff\xfe", "UTF-8"), (b'{"version": 2}', "version 2"), (b'{"vers', "line 1")],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_track(tmp_path / "t")
