"""Recall by class, confusion matrices, and the most confident mistakes."""

from collections.abc import Sequence

from fer.analysis.held_out import pooled_test
from fer.analysis.scores import confident_mistakes, confusion, recalls
from fer.report.blocks import Block, Cell, Gallery, Matrix, Section, Table, percentage
from fer.report.pictures import face, png
from fer.report.sources import Source
from fer.runs.groups import Model
from fer.runs.predictions import Predictions


def errors(models: Sequence[Model], source: Source, count: int) -> Section:
    tests = {model.name: pooled_test(model) for model in models}
    classes = tests[models[0].name].classes
    recall_rows: list[list[Cell]] = []
    matrices = []
    for name, test in tests.items():
        by_class = dict(zip(test.classes, recalls(test), strict=True))
        recall_rows.append([name, *(percentage(by_class.get(one), 1) for one in classes)])
        rows = [[one, *row] for one, row in zip(test.classes, confusion(test).tolist(), strict=True)]
        matrices.append(Matrix(f"Confusion of {name}", ["True class", *test.classes], rows))
    return Section(
        "Errors",
        [
            "Each test sample counts once, as the model's first seed answered it. "
            "In the matrices, rows are true classes and columns are answers.",
            Table("Recall by class", ["Model", *classes], recall_rows, "In percent."),
            matrices,
            *(
                _gallery(f"Most confident mistakes of {name}", wrong, source)
                for name, test in tests.items()
                if (wrong := confident_mistakes(test, count))
            ),
        ],
    )


def _gallery(title: str, wrong: Predictions, source: Source) -> Block:
    """A table, where there are no pictures."""
    rows: list[list[Cell]] = [
        [str(name), wrong.classes[label], wrong.classes[row.argmax()], percentage(row.max(), 1)]
        for name, label, row in zip(wrong.ids, wrong.labels, wrong.probabilities, strict=True)
    ]
    if (images := source.images(wrong.ids)) is None:
        return Table(title, ["Id", "Label", "Answer", "Confidence %"], rows)
    captions = [f"{label}, called {answer} ({share}%)\nid {name}" for name, label, answer, share in rows]
    return Gallery(title, [(png(face(image)), text) for image, text in zip(images, captions, strict=True)])
