"""People, episodes, windows and intervals, from the command and from Python."""

import datetime

import av
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fer
from tests import commands
from tests.inference import standins
from tests.inference.standins import BLUE, GREEN, RED, scene, write_colour_model, write_video


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Red for two seconds, nobody for one, and red again for one. Green joins from second 1 to 2."""
    one, two = (20, 30, 80, RED), (220, 30, 60, GREEN)
    pictures = [scene(one)] * 10 + [scene(one, two)] * 10 + [scene()] * 10 + [scene(one)] * 10
    return write_video(tmp_path_factory.mktemp("film") / "talk.mp4", pictures)


def table(times, shares, face=0):
    """Rows as `fer.predict` gives them."""
    rows = pd.DataFrame(shares, columns=["p_a", "p_b"]).assign(source="talk.mp4", time=times, face=face)
    return rows.assign(frame=rows.index, expression=np.where(rows["p_a"] >= rows["p_b"], "a", "b"))


ROWS = table(np.arange(100.0), [[0.9, 0.1]] * 100)


def test_the_files_hold_the_known_answer_and_python_writes_the_same(predict, model, film, tmp_path):
    (trials := tmp_path / "intervals.csv").write_text("name,start,end\nfirst,0.25,1.5\nempty,2.1,2.9\n")
    predict(film, "--summary", folder := tmp_path / "command", "--window", 1.5, "--intervals", trials)

    def read(name, *columns):
        return pd.read_csv(folder / name)[list(columns)].fillna(-1).to_numpy().tolist()

    assert read("people.csv", "face", "start", "end", "seconds", "share_red") == [
        [0, 0, 4, 3, 1],
        [1, 1, 2, 1, 0],
    ]
    assert read("episodes.csv", "face", "start", "end", "expression") == [
        [0, 0, 2, "red"],
        [0, 3, 4, "red"],
        [1, 1, 2, "green"],
    ]
    assert read("by_window.csv", "end", "face", "seconds") == [
        [1.5, 0, 1.5],
        [1.5, 1, 0.5],
        [3, 0, 0.5],
        [3, 1, 0.5],
        [4, 0, 1],
    ]
    assert read("by_interval.csv", "interval", "face", "seconds") == [
        ["first", 0, 1.25],
        ["first", 1, 0.5],
        ["empty", -1, 0],
    ]
    with av.open(folder / "talk.episodes.vtt") as subtitles:
        cues = [(cue.pts, cue.duration, bytes(cue)) for cue in subtitles.demux() if cue.size]
    assert [cue[:2] for cue in cues] == [(0, 2000), (1000, 1000), (3000, 1000)] and b"Face 1: green" in cues[
        1
    ][2]

    rows = fer.predict(film, model, summary=tmp_path / "function", window=1.5, intervals=pd.read_csv(trials))
    summary = fer.summarise(rows, window=1.5, intervals=trials)
    fer.summarise(pd.read_csv(tmp_path / "rows.csv"), window=1.5, intervals=trials).write(tmp_path / "later")
    for other in ("function", "later"):
        assert all(
            file.read_bytes() == (tmp_path / other / file.name).read_bytes()
            for file in folder.glob("*.[cv]*")
        )
        for name, sheet in pd.read_excel(
            tmp_path / other / "summary.xlsx", None, engine="openpyxl", dtype={"face": "Int64"}
        ).items():
            pd.testing.assert_frame_equal(sheet, getattr(summary, name), check_dtype=False)


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), window=st.floats(0.1, 5))
def test_shares_are_of_time_at_a_varying_rate(seed, window):
    random = np.random.default_rng(seed)
    lengths = np.r_[random.uniform(0.02, 0.5, 28), 0.02, 0.02]
    rows = table(np.cumsum(lengths) - lengths, random.dirichlet([1, 1], 30))
    summary = fer.summarise(rows, window=window)
    wanted = [np.average(values, weights=lengths) for values in (rows["expression"] == "a", rows["p_a"])]
    np.testing.assert_allclose(summary.people.loc[0, ["share_a", "p_a"]].astype(float), wanted, atol=1e-5)
    assert len(summary.episodes) == (rows["expression"] != rows["expression"].shift()).sum()
    for part in (summary.people, summary.episodes, summary.windows):
        assert part["seconds"].sum() == pytest.approx(lengths.sum(), abs=1e-3)
    assert np.average(summary.windows["p_a"], weights=summary.windows["seconds"]) == pytest.approx(
        wanted[1], abs=1e-3
    )


def test_dropped_rows_count_as_out_of_view():
    summary = fer.summarise(ROWS.drop(range(20, 60)))
    assert summary.episodes[["start", "end"]].to_numpy().tolist() == [[0, 20], [60, 100]]


@pytest.mark.parametrize(("every", "frames"), [(1, [5, 15, 35]), (1, [10]), (5, [5, 15, 35]), (5, [0, 10])])
def test_scattered_rows_last_a_frame_each(patch_finder, model, film, tmp_path, every, frames):
    rows = fer.predict(film, model, every=every, output=tmp_path / "rows.csv")
    for whole in (rows, pd.read_csv(tmp_path / "rows.csv")):
        kept = whole[whole["frame"].isin(frames) & (whole["face"] == 0)]
        assert fer.summarise(kept).people["seconds"].sum() == pytest.approx(len(frames) * every / 10)


def test_rows_that_hide_their_step_are_refused():
    kept = ROWS.loc[[5, 30, 55]].reset_index()
    with pytest.raises(fer.FerError, match="every="):
        fer.summarise(kept)
    assert fer.summarise(kept, every=1).people["seconds"].tolist() == [3]


def test_a_wholly_doubted_video_stays_in_the_tables(model, tmp_path):
    rows = fer.predict(write_video(tmp_path / "dark.mp4", [0 * scene()] * 20), model, detect=False)
    summary = fer.summarise(rows[rows["doubt"].isna()], window=1)
    assert summary.people["seconds"].tolist() == [0] and summary.windows["end"].tolist() == [1, 2]


def test_the_last_frames_tail_gets_no_window():
    windows = fer.summarise(table(np.arange(120) * 1.001 / 30, [[1, 0]] * 120), window=2).windows
    np.testing.assert_allclose(windows[["end", "seconds"]], [[2, 2], [4.004, 2.004]])


def test_a_used_folder_keeps_no_earlier_table_and_subtitles_show_doubt(tmp_path):
    fer.summarise(ROWS, window=50).write(tmp_path)
    (tmp_path / "by_interval.csv").write_text("start,end\n0,1\n")
    fer.summarise(ROWS.assign(doubt=["blurred", None] * 50)).write(tmp_path)
    assert [path.name for path in tmp_path.glob("by_*")] == ["by_interval.csv"]
    assert "a (90%, doubted 50% of the time)" in (tmp_path / "talk.episodes.vtt").read_text()


def test_users_text_stays_text(patch_finder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = write_colour_model(tmp_path / "m.onnx", classes=["red", "green", "=<b>-->\n\n&"])
    write_video(tmp_path / "=1+1.mp4", [scene((20, 30, 80, BLUE))] * 3)
    (tmp_path / "trials.csv").write_text("name,start,end\n=A1,0,1\n007,0,1\nhttp://a.example,0,1\n")
    standins.predict(model, tmp_path / "rows.csv", "=1+1.mp4", "--summary", ".", "--intervals", "trials.csv")
    assert pd.read_csv("by_interval.csv").iloc[0, :2].tolist() == ["'=1+1.mp4", "'=A1"]
    sheet = openpyxl.load_workbook("summary.xlsx")["intervals"]
    assert [cell.value for cell in sheet["B"][1:]] == ["=A1", "007", "http://a.example"]
    assert {(cell.data_type, cell.hyperlink) for cell in (*sheet["A"], *sheet["B"])} == {("s", None)}
    assert "Face 0: =&lt;b&gt;--&gt; &amp; (" in (tmp_path / "=1+1.episodes.vtt").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "Label;Start time;End time\ntrial;61,5;75\n",
        "onset\tduration\ttrial_type\n61.5\t13.5\ttrial\n",
        "name,start (ms),end (ms)\ntrial,61500,75000\n",
        "name,from,to\ntrial,1:01.5,0:01:15\n",
        "Begin Time - hh:mm:ss.ms,Begin Time - msec,End Time - msec,Name\n00:01:01.500,61500,75000,trial\n",
        "video,name,start,end\nTalk,trial,61.5,75\nother.mp4,trial,0,1\nalk.mp4,trial,0,1\n",
        "name,start,end\ntrial,61.5,75\nTotal,61.5,75\n",
        "name,start,end\ntrial,61.5s,1.25 min\n",
        "name,start (ms),duration\ntrial,61500,13.5 s\n",
        None,
    ],
)
def test_intervals_as_people_write_them(tmp_path, text):
    if text:
        (path := tmp_path / "a.csv").write_text(text, encoding="utf-8-sig")
    else:
        book = openpyxl.Workbook()
        book.active.append(["Name", "Start", "End"])
        book.active.append(["trial", datetime.time(0, 1, 1, 500_000), datetime.timedelta(seconds=75)])
        book.save(path := tmp_path / "a.xlsx")
    found = fer.summarise(ROWS, intervals=path).intervals
    assert found[["interval", "start", "end", "seconds"]].to_numpy().tolist() == [["trial", 61.5, 75, 13.5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,start,end\na,5,5\n", "row 2.*not after its start"),
        ("name,start,end\na,soon,5\n", "'soon' is not a time"),
        ("name,start,end\na,1,nan\n", "not a time"),
        ('name,start (ms),end (ms)\na,0,"1,500"\n', "1500.*1.5"),
        ("start (ms),duration\n100,500\n", "'500' has no unit"),
        ("name,start,end\na,0,1,5\n", "row 2.*more cells"),
        ("participant,start,end\nP1,0,1\n", "participant"),
        ("start (frames),end (frames)\n0,25\n", "milliseconds"),
        ("name,start\na,1\n", "an end or a duration"),
        ("name,start,end\n", "no intervals"),
        ("a,b\n1,2\n", "start"),
        ("video,start,end\nother.mp4,0,1\n", "not among the inputs: other.mp4"),
    ],
)
def test_wrong_intervals_are_refused(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(fer.FerError, match=cause):
        fer.summarise(ROWS, intervals=tmp_path / "a.csv")


def test_times_that_a_spreadsheet_took_for_hours_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["start", "end"])
    book.active.append([datetime.time(0, 0), datetime.time(0, 2)])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(fer.FerError, match="hours and minutes"):
        fer.summarise(ROWS, intervals=tmp_path / "a.xlsx")


def test_a_summary_replaces_neither_its_intervals_nor_the_rows(model, film, tmp_path):
    (table := tmp_path / "episodes.csv").write_text("start,end\n0,1\n")
    arguments = ("predict", film, "--model", model, "--no-detect", "--summary", tmp_path)
    commands.assert_refused(commands.fer(*arguments, "--intervals", table), "is an input")
    commands.assert_refused(commands.fer(*arguments, "--output", tmp_path / "people.csv"), "another name")
    assert list(tmp_path.iterdir()) == [table]
