"""People and clips, from the names of pictures."""

import pytest

from fer.errors import FerError
from tests.commands import TINY_CNN, predictions, train
from tests.data.pictures import classes_by_id, in_folders, lie_on_one_side, load, write_pictures

HASH = "0123456789abcdef0123456789abcde"


def write_named(root, form, classes=("happy", "sad")):
    """Eight owners, with three pictures in each class."""
    owners = {
        f"{label}/{form.format(who=who, letter='ABCDEFGH'[who], take=take, n=3 * number + take)}.png": who
        for number, label in enumerate(classes)
        for who in range(8)
        for take in range(3)
    }
    write_pictures(root, owners)
    return owners


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("S{who:03}_00{n}_00000017", "person"),
        ("K{letter}.HA{take}.{n}", "person"),
        (f"K{{letter}}-HA1-{{n}}_tiff.rf.{HASH}0", "person"),
        ("AF0{who}HAS ({n})", "person"),
        ("Rafd00{n}_0{who}_Caucasian_female_happy_left", "person"),
        ("01-01-0{n}-01-02-01-0{who}_12", "person"),
        ("subject{who}_{n}", "person"),
        ("Air_heads_00051924{who}_0000000{n}", "clip"),
        ("talk {letter}_frame{n}", "clip"),
        ("video{who}_000{n}", "clip"),
        (f"talk{{who}}_mp4-{{n}}_jpg.rf.{HASH}0", "clip"),
    ],
)
@pytest.mark.parametrize("fold", [None, 1])
def test_known_names_lie_on_one_side(tmp_path, form, kind, fold):
    owners = write_named(tmp_path, form)
    data = load(tmp_path, fold=fold, split=kind if fold else "random")
    assert len({*zip(data.samples.groups[kind], map(owners.get, data.samples.ids), strict=True)}) == 8
    assert len({*data.samples.groups[kind]}) == 8
    assert lie_on_one_side(data, owners.get)


@pytest.mark.parametrize(
    "form", ["IMG_20240{who}0{n}_1200", "im{who}{n}", "happy ({who}{n})", "{who}_{n}", "ffhq_{who}{n}"]
)
def test_ordinary_names_name_nobody(tmp_path, form):
    write_named(tmp_path, form)
    assert list(load(tmp_path).samples.groups) == ["together"]


@pytest.mark.parametrize(
    "forms",
    [[f"{{}}_jpg.rf.{HASH}{n}" for n in range(3)], ["{}", "{}_flip", "aug_1_{}"]],
    ids=["roboflow", "own"],
)
def test_augmented_copies_stay_with_their_original(tmp_path, forms):
    owners = {f"{y}/{form.format(n)}.png": (y, n) for y in ("a", "b") for n in range(8) for form in forms}
    data = load(write_pictures(tmp_path, owners))
    assert len({*data.samples.groups["clip"]}) == 16
    assert lie_on_one_side(data, owners.get)


@pytest.mark.parametrize(
    ("form", "pattern"),
    [
        ("{letter}nn_{n}_x", "PERSON_*"),
        ("{n}-{letter}-x", "*-PERSON-*"),
        ("x{who:02}{n}", "?@@*"),
        ("{n} {who}", "*/? CLIP"),
    ],
)
def test_a_users_pattern(tmp_path, form, pattern):
    owners = write_named(tmp_path, form)
    assert lie_on_one_side(load(tmp_path, people=pattern), owners.get)
    assert not lie_on_one_side(load(tmp_path), owners.get)


def test_a_pattern_reaches_into_the_folders(tmp_path):
    write_pictures(tmp_path, in_folders(*(f"{y}/{who}/day" for y in "ab" for who in "uvwx"), count=2))
    samples = load(tmp_path, people="PERSON/*/*").samples
    assert samples.groups["person"].tolist() == [name.split("/")[1] for name in samples.ids]


def test_a_pattern_needs_no_quotes_for_hydra(tmp_path):
    owners = write_named(tmp_path / "in", "x{who:02}{n}")
    run = train(tmp_path, *TINY_CNN, "data=folder", f"data.path={tmp_path / 'in'}", "data.people=*/?@@*")
    assert len(predictions(run)) == 6 * len({owners[name] for name in predictions(run).id})


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("PERSON-*", "matches no picture"),
        ("*_*", "not a pattern"),
        ("PERSON*", "not a pattern"),
        ("CLIP_CLIP", "not a"),
    ],
)
def test_a_useless_pattern_is_refused(tmp_path, pattern, cause):
    write_named(tmp_path, "{who}_{n}")
    with pytest.raises(FerError, match=cause):
        load(tmp_path, people=pattern)


def test_people_may_cross_a_users_splits(tmp_path):
    for split in ("train", "test"):
        write_named(tmp_path / split, "S{who:03}_00{n}_00000017")
    assert len(load(tmp_path).split.test) == 48
    assert "8 people" in str(load(tmp_path, split_seed=1).warnings)


def test_kdef_has_its_classes_in_its_names(tmp_path):
    codes = {"AF": "fear", "HA": "happy", "NE": "neutral"}
    expected = {
        f"AF0{n}/AF0{n}{code}{view}.JPG": name
        for n in range(6)
        for code, name in codes.items()
        for view in ("S", "HL")
    }
    assert classes_by_id(load(write_pictures(tmp_path, expected))) == expected


def test_folders_of_people_are_not_taken_for_classes(tmp_path):
    write_pictures(
        tmp_path, [f"S00{n}/001/S00{n}_001_0000000{frame}.png" for n in range(3) for frame in range(8)]
    )
    with pytest.raises(FerError, match="are people"):
        load(tmp_path)


def test_one_clip_for_each_class_cannot_be_split(tmp_path):
    write_pictures(tmp_path, [name.replace("/", f"/{name[0]}_frame_") for name in in_folders("a", "b")])
    with pytest.raises(FerError, match=r"data\.people=none"):
        load(tmp_path)
