"""Class folders, as downloads and people leave them."""

import shutil

import pytest

from fer.data.own.datamodule import OwnPictures
from fer.errors import FerError
from tests.data.pictures import classes_by_id, given, ids, in_folders, lie_on_one_side, load, write_pictures

TWO = ("happy", "sad")


@pytest.mark.parametrize(
    "splits",
    [
        ("FER2013Train/{}", "FER2013Valid/{}", "FER2013Test/{}"),
        ("ck_train/{}", "ck_val/{}", "ck_test/{}"),
        ("Training Set/{}", "Validation Set/{}", "Test Set/{}"),
        ("x/Training/{}", "x/Public_Test/{}", "x/PrivateTest/{}"),
        ("train/images/{}", "valid/images/{}", "test/images/{}"),
        ("{}/train", "{}/val", "{}/test"),
        ("train_{}", "val_{}", "test_{}"),
    ],
    ids=lambda splits: splits[0],
)
@pytest.mark.parametrize("classes", [TWO, ("calm", "tense")])
def test_splits_are_found_however_their_folders_are_named(tmp_path, splits, classes):
    expected = {
        name: (label, split)
        for folder, split in zip(splits, ("train", "val", "test"), strict=True)
        for label in classes
        for name in in_folders(folder.format(label), count=2)
    }
    assert given(load(write_pictures(tmp_path, expected))) == expected


def test_a_class_or_a_person_is_no_split_for_a_word_in_its_name(tmp_path):
    names = in_folders("test anxiety", "calm/Dev Patel", "calm/Val Kilmer", "calm/Ann", count=4)
    found = given(load(write_pictures(tmp_path, names)))
    assert found == {name: (name.split("/")[0], "train") for name in names}


@pytest.mark.parametrize("classes", [TWO, ("calm", "tense")])
@pytest.mark.parametrize(
    ("first", "again"), [("set", "again/set"), ("set", "set/set"), (".", "set"), ("a", "b")]
)
def test_a_download_that_holds_itself_again_is_read_once(tmp_path, classes, first, again):
    names = in_folders(*classes, count=8)
    write_pictures(tmp_path / first, names)
    write_pictures(tmp_path / again, names)
    start = f"{first}/".removeprefix("./")
    assert classes_by_id(load(tmp_path)) == {start + name: name.split("/")[0] for name in names}


def test_a_folder_of_everything_is_a_copy_and_a_part_of_a_class_is_not(tmp_path):
    write_pictures(tmp_path, names := in_folders(*TWO, count=12))
    for name in names:
        for folder in ("all", "grin")[: 1 + (name in names[:6])]:
            (tmp_path / folder).mkdir(exist_ok=True)
            shutil.copy(tmp_path / name, tmp_path / folder / name.replace("/", "_"))
    assert load(tmp_path).samples.classes == ("grin", "happy", "sad")


def test_a_test_folder_that_repeats_training_stays(tmp_path):
    for split in ("train", "test"):
        write_pictures(tmp_path / split, in_folders(*TWO, count=8))
    assert len(load(tmp_path).split.test) == 16


@pytest.mark.parametrize(
    "layout", ["{who}/{label}", "{label}/{who}", "lab/{who}/{label}/take1", "{label}/{who}_{label}_take"]
)
def test_folders_of_people_and_clips_are_groups_and_never_classes(tmp_path, layout):
    people, expected, owners = ("Ann", "Bo", "Joy", "Cy", "Di", "Ed"), {}, {}
    for who in people:
        for label in (*TWO, "bored"):
            for name in in_folders(layout.format(who=who, label=label), count=3):
                expected[name], owners[name] = label, who + label * layout.endswith("_take")
    data = load(write_pictures(tmp_path, expected))
    assert classes_by_id(data) == expected
    assert lie_on_one_side(data, owners.get)
    assert len(set(data.samples.groups["clip" if layout.endswith("_take") else "person"])) == len(
        {*owners.values()}
    )
    assert not lie_on_one_side(load(tmp_path, people="none"), owners.get)


@pytest.mark.parametrize(
    "folders",
    [
        ("angry/angry_pictures", "happy/happy_pictures", "sad/sad_pictures"),
        ("happy/men", "happy/women", "sad/men", "sad/women"),
        ("positive/happy", "positive/surprise", "negative/sad", "negative/fear"),
    ],
)
def test_other_subfolders_change_nothing(tmp_path, folders):
    names = in_folders(*folders, count=8)
    assert classes_by_id(load(write_pictures(tmp_path, names))) == {n: n.split("/")[0] for n in names}


@pytest.mark.parametrize(
    "classes",
    [
        {f"subject{n}/{name}": name for n in range(5) for name in ("calm", "tense")},
        {f"{who}/{name}": name for who in "abcde" for name in ("happy_faces", "2 sad")},
        {
            "train/images/calm": "calm",
            "train/images/tense": "tense",
            "test/calm": "calm",
            "test/images": None,
        },
        {"train/a": "a", "train/b": "b", "test/a": "a", "train_old/a": None},
    ],
)
def test_the_level_of_the_classes(tmp_path, classes):
    data = load(write_pictures(tmp_path, in_folders(*classes, count=4)))
    assert classes_by_id(data) == {n: y for f, y in classes.items() if y for n in in_folders(f, count=4)}


def test_synonyms_merge_under_trainings_spelling(tmp_path):
    folders = ("train/Joy", "train/anger", "train/so so", "test/happiness", "test/Angry", "test/so_so")
    data = load(write_pictures(tmp_path, in_folders(*folders, count=8)))
    assert data.samples.classes == ("anger", "joy", "so so")
    assert data.samples.labels[data.split.test].tolist() == [0] * 8 + [1] * 8 + [2] * 8


def test_two_words_side_by_side_stay_apart_and_two_forms_of_one_do_not(tmp_path):
    data = load(write_pictures(tmp_path, in_folders("happy", "joy", "sad", "sadness", count=8)))
    assert data.samples.classes == ("happy", "joy", "sad")
    assert "happy and joy" in str(load(tmp_path, split_seed=1).warnings)


def test_a_class_that_training_lacks_is_named_but_can_be_tested_on(tmp_path):
    write_pictures(tmp_path, in_folders("train/happy", "train/sad", "test/happy", "test/bored", count=8))
    with pytest.raises(FerError, match="only the held-out pictures have bored"):
        load(tmp_path)
    assert OwnPictures(path=str(tmp_path), fold=0).read().classes == ("bored", "happy", "sad")


@pytest.mark.parametrize("aligned", ["aligned_faces/{}", "{}/aligned_faces", "{}/Aligned"])
@pytest.mark.parametrize("classes", [TWO, ("calm", "tense")])
def test_an_aligned_face_replaces_only_its_own_original(tmp_path, aligned, classes):
    originals, faces = in_folders(*classes, count=8), in_folders(aligned.format(classes[0]), count=3)
    data = load(write_pictures(tmp_path, originals + faces))
    expected = dict.fromkeys(faces, classes[0]) | {name: name.split("/")[0] for name in originals[3:]}
    assert classes_by_id(data) == expected


def test_kaggles_names_do_not_undo_a_users_own_splits(tmp_path):
    starts = {"train": "Training", "val": "Training", "test": "PublicTest"}
    names = [
        f"{split}/{label}/{start}_{n}.png" for split, start in starts.items() for label in TWO for n in (1, 2)
    ]
    assert ids(load(write_pictures(tmp_path, names)), "val") == {n for n in names if n.startswith("val")}


def test_a_table_gives_the_labels_when_the_folders_hold_people(tmp_path):
    names = in_folders("ann", "bo", "cy", count=8)
    labels = {name: TWO[row % 2] for row, name in enumerate(names)}
    write_pictures(tmp_path, names)
    (tmp_path / "labels.csv").write_text("path,label\n" + "".join(f"{n},{y}\n" for n, y in labels.items()))
    assert classes_by_id(load(tmp_path)) == labels
