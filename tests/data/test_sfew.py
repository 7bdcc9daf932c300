import shutil

import numpy as np
import pytest

from fer.data.sfew import SfewImages, SfewPca, read_table
from fer.data.splits import assign_folds
from tests.commands import assert_refused, fer, finished, predictions
from tests.files import sfew_rows, write_csv, write_sheet

HEADER, *ROWS = sfew_rows()


def loaded(kind, folder, **options):
    data = kind(folder, **options)
    data.load()
    return data


@pytest.mark.parametrize(("gap", "first_missing"), [(3, 7), (0, 2)])
def test_a_row_with_missing_values_is_named_and_left_out(tmp_path, gap, first_missing):
    rows = [HEADER, *map(list, ROWS)]
    rows[gap + 1][first_missing:] = [""] * (12 - first_missing)
    path = write_sheet(tmp_path / "sheet.xlsx", rows)
    result = fer("train", "-m", "model=mlc", "fold=0,1,2,3,4", f"data.path={path}", f"output_dir={tmp_path}")
    assert result.status == 0
    assert f"row {gap + 2} ({rows[gap + 1][0]}) has missing values" in result.err
    scored = sorted(int(row) for run in finished(tmp_path) for row in predictions(run).id)
    assert scored == [row for row in range(len(ROWS)) if row != gap]


@pytest.mark.parametrize(
    "save",
    [
        lambda path: write_sheet(path / "t.xlsx", [["SFEW", 2011], [], HEADER, [], *ROWS]),
        lambda path: write_sheet(path / "t.xlsx", [["", *row] for row in (HEADER, *ROWS)]),
        lambda path: write_sheet(path / "t.xlsx", [["name", "label", *range(1, 11)], *ROWS]),
        lambda path: write_csv(path / "t.csv", ROWS),
        lambda path: write_csv(path / "t.csv", [["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
        lambda path: write_csv(
            path / "t.csv",
            [HEADER, *([*r[:2], *(str(v).replace(".", ",") for v in r[2:])] for r in ROWS)],
            ";",
        ),
    ],
)
def test_a_sheet_saved_another_way_is_the_same_data(tmp_path, data_dir, save):
    assert read_table(save(tmp_path)).fingerprint == read_table(data_dir / "sfew/SFEW.xlsx").fingerprint


@pytest.mark.parametrize("row", [1, 20])
@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (1, 8, "unknown label"),
        (1, 0, "unknown label"),
        (4, "big", "'big' is not"),
        (4, "inf", "'inf' is not"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, column, value, cause):
    rows = [HEADER, *map(list, ROWS)]
    rows[row][column] = value
    path = write_sheet(tmp_path / "sheet.xlsx", rows)
    assert_refused(fer("train", "model=mlc", f"data.path={path}"), f"{path}, row {row + 1}", cause)


def test_a_row_cut_short_and_missing_columns_are_refused(tmp_path):
    cut = write_csv(tmp_path / "cut.csv", [HEADER, *ROWS[:5], ROWS[5][:6], *ROWS[6:]])
    assert_refused(
        fer("train", "model=mlc", f"data.path={cut}"), "row 7 is not a name, a label and 10 numbers"
    )
    narrow = write_csv(tmp_path / "narrow.csv", [HEADER, *([*row[:7], *[""] * 5] for row in ROWS)])
    assert_refused(fer("train", "model=mlc", f"data.path={narrow}"), "no whole row")


def test_linked_class_folders_count_and_a_loop_of_links_ends(tmp_path, data_dir):
    for folder in (data_dir / "sfew/images").iterdir():
        (tmp_path / folder.name).symlink_to(folder)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(loaded(SfewImages, data_dir, path=str(tmp_path)).samples) == len(ROWS)


def test_a_file_that_is_no_sheet_is_named(tmp_path):
    (path := tmp_path / "sheet.xlsx").write_bytes(b"PK\x03\x04 cut short")
    assert_refused(fer("train", "model=mlc", f"data.path={path}"), path, "not a readable table")


def test_a_truncated_picture_is_named(tmp_path, data_dir):
    folder = shutil.copytree(data_dir / "sfew/images", tmp_path / "images")
    picture = next(folder.glob("Fear/*.jpg"))
    picture.write_bytes(picture.read_bytes()[:-200])
    assert_refused(fer("train", "model=resnet_mini", f"data.path={folder}"), picture, "Replace or delete it")


def test_a_folder_of_an_unknown_class_is_named(tmp_path, data_dir):
    folder = shutil.copytree(data_dir / "sfew/images", tmp_path / "images")
    (folder / "Fear").rename(folder / "Bored")
    assert_refused(fer("train", "model=resnet_mini", f"data.path={folder}"), "unknown label 'Bored'")


@pytest.mark.parametrize("split", ["random", "clip", "film"])
def test_the_table_and_the_frames_share_folds(data_dir, split):
    sets = [loaded(SfewPca, data_dir, split=split, fold=2), loaded(SfewImages, data_dir, split=split, fold=2)]
    table, frames = (set(data.samples.keys[data.split.test]) for data in sets)
    assert table == frames


def test_the_real_data_has_its_known_counts_and_shares_folds(real_data):
    table, frames = loaded(SfewPca, real_data).samples, loaded(SfewImages, real_data, size=16).samples
    assert (len(table), table.usable.sum(), len(frames)) == (675, 674, 675)
    # The names spell 469 clips, two of them in two ways.
    assert [len(np.unique(table.groups[name])) for name in ("clip", "film")] == [467, 50]
    for split in ("random", "clip", "film"):
        one, other = (dict(zip(s.keys, assign_folds(s, split, 0), strict=True)) for s in (table, frames))
        assert one == other
