import numpy as np

from fer.data.ferplus import FerPlus
from tests.commands import TINY_CNN, assert_refused, fer, predictions, probabilities, train
from tests.files import fer2013_rows, write_csv

HEADER = "Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF"
VOTES = [
    [0, 6, 3, 1, 0, 0, 0, 0, 0, 0],  # happy, and the single vote is dropped
    [5, 5, 0, 0, 0, 0, 0, 0, 0, 0],  # no majority
    [0, 0, 0, 0, 0, 0, 0, 0, 0, 10],  # not a face
    [1, 1, 1, 1, 4, 0, 0, 0, 2, 0],  # angry has 4 of the 6 that are left
    [2, 0, 0, 0, 0, 0, 0, 8, 0, 0],  # contempt
]


def write_ferplus(folder, rows=70):
    faces = fer2013_rows(70)
    write_csv(folder / "fer2013/fer2013.csv", faces)
    votes = [[face[2], "", *VOTES[row % 5]] for row, face in enumerate(faces[1 : rows + 1])]
    write_csv(folder / "fer2013/fer2013new.csv", [HEADER.split(","), *votes])


def test_follows_the_majority_protocol(tmp_path):
    write_ferplus(tmp_path)
    data = FerPlus(tmp_path)
    data.load()
    assert data.samples.ids[:3].tolist() == ["0", "3", "4"]
    assert [data.samples.classes[label] for label in data.samples.labels[:3]] == [
        "happy",
        "angry",
        "contempt",
    ]


def test_with_soft_labels_faces_without_a_majority_train_and_are_not_scored(tmp_path):
    write_ferplus(tmp_path)
    data = FerPlus(tmp_path, soft_labels=True)
    data.load()
    shares = [[0, 0, 0, 2 / 3, 0, 1 / 3, 0, 0], [0, 0, 0, 1 / 2, 0, 0, 1 / 2, 0]]
    assert np.allclose(data.samples.soft_labels[:2], shares)
    kinds = data.samples.ids.astype(int) % len(VOTES)
    assert [set(kinds[part]) for part in data.split] == [{0, 1, 3, 4}, {0, 3, 4}, {0, 3, 4}]


def test_soft_labels_change_the_training_and_not_the_scoring(tmp_path):
    write_ferplus(tmp_path)
    job = (*TINY_CNN, "data=ferplus", "data.contempt=false", f"data_dir={tmp_path}")
    hard, soft = train(tmp_path, *job), train(tmp_path, *job, "data.soft_labels=true")
    assert set(predictions(hard).label) == set(predictions(soft).label) == {"happy", "angry"}
    assert probabilities(soft).shape[1] == 7
    assert not np.allclose(probabilities(hard), probabilities(soft))


def test_votes_for_other_rows_are_refused(tmp_path):
    write_ferplus(tmp_path, rows=69)
    assert_refused(fer("train", "data=ferplus", f"data_dir={tmp_path}"), "fer2013new.csv", "row for row")


def test_the_real_votes_keep_the_usual_faces(real_data):
    data = FerPlus(real_data)
    data.load()
    assert [len(part) for part in data.split] == [25060, 3199, 3153]
