"""What counts as seen in training, and how it is kept out of the test set through `init_from=`."""

import io
import shutil

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from fer.data.signatures import resemble
from tests.commands import TINY_CNN, assert_refused, fer, metrics, predictions, train
from tests.files import fer2013_rows, write_csv


def picture(number, side=48):
    coarse = np.random.default_rng(number).integers(256, size=(24, 24), dtype=np.uint8)
    return Image.fromarray(coarse).resize((side, side), Image.Resampling.BICUBIC)


def write(folder, numbers, name="{}.png", side=48):
    """A file's name ends in its picture's number."""
    for number in numbers:
        (path := folder / ("happy", "sad")[number % 2] / name.format(number)).parent.mkdir(
            parents=True, exist_ok=True
        )
        picture(number, side).save(path)
    return ("data=folder", f"data.path={folder}")


def numbers(run, *splits):
    table = pd.read_csv(run / "samples.csv")
    return set(table.id[table.split.isin(splits)].str.extract(r"(\d+)\.\w+$")[0].astype(int))


@given(st.integers(0, 2**32 - 1))
def test_the_search_finds_what_comparing_every_pair_does(seed):
    random = np.random.default_rng(seed)
    known = random.integers(2, size=(300, 256))
    queries = known[:60] ^ (random.random((60, 256)) < np.linspace(0, 0.12, 60)[:, None])
    queries[::2, 1::2] ^= 1  # mirrored
    sides = np.stack([queries, queries ^ (np.arange(256) % 2)])
    expected = ((sides[:, :, None] != known).sum(axis=3) <= 15).any(axis=(0, 2))
    codes = [[row.tobytes().hex() for row in np.packbits(bits, axis=1)] for bits in (queries, known)]
    assert resemble(*codes, 15).tolist() == expected.tolist()


def test_a_training_picture_that_was_saved_again_or_mirrored_is_seen(tmp_path):
    write(tmp_path / "in/train", range(40))
    write(tmp_path / "in/test", range(40, 50))
    picture(0).save(tmp_path / "in/test/happy/again.jpg", quality=40)
    picture(1).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "in/test/sad/mirror.jpg")
    write(tmp_path / "in/val", range(50, 56))
    run = train(tmp_path, *TINY_CNN, "data=folder", f"data.path={tmp_path / 'in'}")
    assert sorted(metrics(run)["seen_test_ids"]) == ["test/happy/again.jpg", "test/sad/mirror.jpg"]


def test_folds_inside_a_tables_training_split_leak_no_copy(tmp_path):
    header, *rows = fer2013_rows()
    for number, row in enumerate(rows):
        picture(number % 60).save(content := io.BytesIO(), "JPEG", quality=95 - number // 60 * 30)
        row[1] = " ".join(map(str, np.asarray(Image.open(content)).ravel()))
    run = train(
        tmp_path, *TINY_CNN, f"data.path={write_csv(tmp_path / 'faces.csv', [header, *rows])}", "fold=0"
    )
    table = pd.read_csv(run / "samples.csv")
    assert not set(table.id[table.split == "train"] % 60) & set(table.id[table.split == "test"] % 60)
    assert metrics(run)["seen_test_ids"] == []


def test_faces_are_followed_through_a_chain_of_runs_whatever_their_names(tmp_path):
    first = train(tmp_path, *TINY_CNN, *write(tmp_path / "a", range(80)))
    second = train(tmp_path, *TINY_CNN, *write(tmp_path / "b", range(200, 240)), f"init_from={first}")
    trained, tested = numbers(first, "train", "val") | numbers(second, "train", "val"), numbers(first, "test")
    for gone in (first, tmp_path / "a", tmp_path / "b"):
        shutil.rmtree(gone)
    grown = write(tmp_path / "c", [*range(120), *range(200, 240)], "renamed_{}.jpg", side=44)
    assert numbers(train(tmp_path, *TINY_CNN, *grown), "test") & trained
    third = train(tmp_path, *TINY_CNN, *grown, f"init_from={second}")
    assert not numbers(third, "test") & trained
    assert tested < numbers(third, "test")
    assert len(numbers(third, "train", "val", "test")) == 160


def test_a_users_own_test_set_loses_the_faces_that_were_trained_on(tmp_path):
    first = train(tmp_path, *TINY_CNN, *write(tmp_path / "a", range(40)))
    trained = sorted(numbers(first, "train"))
    write(tmp_path / "b/train", range(100, 140))
    write(tmp_path / "b/test", [*trained[:3], *range(200, 210)], "moved_{}.png")
    job = (*TINY_CNN, "data=folder", f"data.path={tmp_path / 'b'}", f"init_from={first}")
    run = train(tmp_path, *job)
    assert numbers(run, "test") == set(range(200, 210))
    assert (predictions(run).split == "test").sum() == 10
    write(tmp_path / "b/test", trained)
    assert_refused(fer("train", *job, f"output_dir={tmp_path}"), "trained on most of the samples")


def test_fer2013s_test_faces_with_a_copy_in_training(real_data, tmp_path):
    job = (
        "model.widths=[4,4]",
        "trainer.max_epochs=1",
        "+trainer.limit_train_batches=1",
        "model.test_crop=1",
    )
    assert 310 <= len(metrics(train(tmp_path, *job, f"data_dir={real_data}"))["seen_test_ids"]) < 320


def test_copies_of_real_photos_are_found_however_the_detector_cuts_them(real_data, tmp_path):
    photos = sorted((real_data / "sfew/images").glob("*/*"))[::40]
    crops = sorted((real_data / "rafdb/DATASET/train/4").iterdir())[:40]
    for number, path in enumerate([*photos, *crops]):
        image, name = Image.open(path), f"{'ab'[number % 2]}/{number}.jpg"
        half = image.resize((image.width * 3 // 5, image.height * 3 // 5))
        copy = half if number % 3 else ImageOps.mirror(half).convert("L")
        forms = {"test": image} if number >= len(photos) + 20 else {"train": image, "test": copy}
        for split, form in forms.items():
            (tmp_path / "in" / split / name).parent.mkdir(parents=True, exist_ok=True)
            form.save(tmp_path / "in" / split / name, quality=95 if form is image else 60)
    run = train(tmp_path, *TINY_CNN, "data=folder", f"data.path={tmp_path / 'in'}", f"data_dir={real_data}")
    seen = {int(name.split("/")[-1][:-4]) for name in metrics(run)["seen_test_ids"]}
    assert seen == set(range(len(photos) + 20))
