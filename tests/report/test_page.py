import csv
import json
import os
import re
import shutil
import string
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image

from fer.report.blocks import Table
from fer.report.latex import as_latex
from tests.commands import TINY_CNN, TINY_DATA, assert_refused, evaluate, fer, python, train
from tests.report.conftest import table

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"""
FOLDERS = ("tables", "figures", "text")
MEASURE = """<script>onload = () => {
  const page = frames[0].document, root = page.documentElement;
  document.body.textContent = JSON.stringify({
    overflow: root.scrollWidth - root.clientWidth,
    pictures: page.images.length,
    broken: [...page.images].filter(image => !image.naturalWidth).length,
    fetched: frames[0].performance.getEntriesByType("resource").length,
    answer: page.querySelector(".headline").getBoundingClientRect().bottom,
    unlinked: page.querySelectorAll("figure:not(.gallery > *, :has(a))").length,
    links: [...page.links].map(link => link.getAttribute("href")).filter(path => !path.startsWith("#")),
    sections: [...page.querySelectorAll("h3")].map(heading => heading.textContent),
  });
}</script>"""


def copied(runs, folder):
    return {name: shutil.copytree(run, folder / name) for name, run in runs.items()}


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_stands_alone_and_fits_in_chromium(faces, tmp_path, width):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    shutil.copy(faces[1] / "report.html", tmp_path)
    # In a frame, because Chromium's own window is never as narrow as a phone.
    (tmp_path / "frame.html").write_text(
        f'<iframe src="report.html" width={width} height=700></iframe>{MEASURE}'
    )
    flags = FLAGS.split() + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        chromium,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "frame.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    found = json.loads(re.search(r"<body>(.*)</body>", page, re.DOTALL)[1])
    assert (found["overflow"], found["broken"], found["fetched"]) == (0, 0, 0)
    files = {path.relative_to(faces[1]).as_posix() for name in FOLDERS for path in faces[1].glob(f"{name}/*")}
    assert not found["unlinked"] and set(found["links"]) == files | {"results.tex", "references.bib"}
    assert found["pictures"] > 30
    assert found["answer"] < 400
    assert (
        " ".join(found["sections"])
        == "Ranking Differences Cost Ensembles Errors Curves Calibration Grad-CAM Audit Labels Methods Runs"
    )


def test_moved_data_is_named_and_can_be_found_again(faces, tmp_path):
    for run in copied(faces[0], tmp_path).values():
        config = (run / "config.yaml").read_text()
        (run / "config.yaml").write_text(re.sub("data_dir: .*", f"data_dir: {tmp_path / 'gone'}", config))
    result, folder = evaluate(tmp_path, "ensemble=none", "members=[fast_cnn]")
    for text in (result.err, (folder / "report.html").read_text()):
        assert "no audit" in text and str(tmp_path / "gone") in text
    assert len(table(folder, "most-confident-mistakes-of-fast_cnn")) == 8
    _, folder = evaluate(
        tmp_path, "ensemble=none", "members=[fast_cnn]", f"data_dir={faces[1].parent / 'data'}"
    )
    assert table(folder, "audit").Count["Samples"] == 280


def test_a_lost_checkpoint_or_history_costs_only_its_own_part_and_layers_can_be_chosen(faces, tmp_path):
    runs = copied(faces[0], tmp_path)
    (runs["fast_cnn"] / "best.ckpt").unlink()
    (runs["resnet_mini"] / "history.csv").write_text("")
    _, folder = evaluate(tmp_path, "ensemble=none", "+report.layers.shallow_cnn=1.0")
    page = (folder / "report.html").read_text()
    assert "fast_cnn has no Grad-CAM" in page and "resnet_mini has no curves" in page
    assert table(folder, "width-of-the-maps").Cells.to_dict() == {
        "shallow_cnn": "48×48",
        "resnet_mini": "6×6",
    }


def test_a_damaged_run_is_named_on_the_page(faces, tmp_path):
    runs = copied(faces[0], tmp_path)
    (runs["fast_cnn"] / "predictions.csv").unlink()
    _, folder = evaluate(tmp_path, "ensemble=none", "report.gradcam_faces=0")
    assert str(runs["fast_cnn"]) in (folder / "report.html").read_text().split("</header>")[0]
    assert sorted(table(folder, "runs").Folder) == ["resnet_mini", "shallow_cnn"]


@pytest.mark.parametrize(
    ("override", "phrase"),
    [
        ("+report.layers.fast_cnn=nose", "Choose from"),
        ("+report.layers.vgg=1", "names no model"),
        ("report.mistakes=-1", "report.mistakes=-1"),
    ],
)
def test_a_wrong_setting_is_refused_and_leaves_no_folder(faces, tmp_path, override, phrase):
    shutil.copytree(faces[0]["fast_cnn"], tmp_path / "run")
    assert_refused(fer("evaluate", f"output_dir={tmp_path}", override), phrase)
    assert not list(tmp_path.glob("*evaluation*"))


def test_names_stay_text(faces, tmp_path):
    name, run = r"=<i>$\frac_&%{笑}", shutil.copytree(faces[0]["fast_cnn"], tmp_path / "run")
    for file, old in (("predictions.csv", "happy"), ("config.yaml", "name: fast_cnn")):
        new = old.replace(old.split()[-1], name)
        (run / file).write_text((run / file).read_text().replace(old, new))
    _, folder = evaluate(tmp_path, "report.gradcam_faces=0")
    page = (folder / "report.html").read_text()
    assert "<i>" not in page and "=&lt;i&gt;$" in page
    (path,) = folder.glob("tables/*recall-by-class.csv")
    heading, row = csv.reader(path.read_text().splitlines())
    assert heading[4] == row[0] == f"'{name}"
    escaped = r"=\textless{}i\textgreater{}\$\textbackslash{}frac\_\&\%\{笑\}"
    assert escaped in path.with_suffix(".tex").read_text()
    (chart,) = folder.glob("figures/*interval.svg")
    assert name in ElementTree.parse(chart).getroot().itertext()


def pdflatex(folder, name):
    if not shutil.which("pdflatex"):
        pytest.skip("LaTeX is not installed")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0 and "Overfull \\hbox" not in done.stdout, done.stdout
    return done.stdout


def test_every_latex_table_fits_a_narrow_column_with_no_package(faces, folds, tmp_path):
    tables = [path.read_text() for folder in (faces[1], folds[1]) for path in folder.glob("tables/*.tex")]
    names = [[f"{mark}é{mark}" * count, 1] for mark in string.punctuation for count in (1, 40)]
    wide = [["timm backbone=vit_small_patch14_dinov2.lvd142m etc.", *range(1000, 1020)]]
    tables += [
        as_latex(Table("Names", ["Name", "Count"], names, shown=99), {}),
        as_latex(Table("Wide", ["Model", *(f"class number {n}" for n in range(20))], wide), {}),
        as_latex(Table("Unnamed", [f"model.augment.setting_{n}" for n in range(21)], wide, keys=0), {}),
    ]
    body = "\n\\noindent".join(f"{table}\\par" for table in ["", *tables])
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\textwidth=219pt\begin{{document}}{body}\end{{document}}"
    )
    assert len(tables) > 20 and pdflatex(tmp_path, "all")


def test_the_results_page_builds_from_the_reports_files_alone(faces, tmp_path):
    folder = shutil.copytree(faces[1], tmp_path / "report")
    pdflatex(folder, "results")
    subprocess.run(["bibtex", "results"], cwd=folder, capture_output=True, timeout=120, check=True)
    pdflatex(folder, "results")
    log = pdflatex(folder, "results")
    assert "undefined" not in log and "Goodfellow" in (folder / "results.bbl").read_text()
    assert log.replace("\n", "").count(".pdf>") == 2


def test_the_results_page_keeps_a_wide_matrix_whole_and_says_what_is_left_out(faces, folds, tmp_path):
    copied({"image": faces[0]["fast_cnn"], "table": folds[0]["svm"][0][0]}, tmp_path)
    train(tmp_path, *TINY_CNN, *TINY_DATA)
    for name in ("happy", "sad"):
        (tmp_path / "mine" / name).mkdir(parents=True)
        for at in range(6):
            Image.effect_noise((48, 48), 50).save(tmp_path / "mine" / name / f"{at}.png")
    _, folder = evaluate(tmp_path, f"test_on=[{tmp_path / 'mine'}]", "ensemble=none", "report.full=false")
    (matrix,) = folder.glob("tables/*accuracy.wide.tex")
    assert matrix.read_text().count(r"\begin{tabular*}") == 1
    assert matrix.name in pdflatex(folder, "results").replace("\n", "")
    text = (folder / "text/across-data-sets_methods.tex").read_text()
    assert "cannot read folder mine" in text and "The data lacks these classes" in text


def test_the_short_report_needs_neither_pytorch_nor_matplotlib(faces, tmp_path):
    copied(faces[0], tmp_path)
    script = "import sys, fer.cli; fer.cli.main(); assert not {'torch', 'matplotlib'} & set(sys.modules)"
    result = python(
        "-c", script, "evaluate", f"output_dir={tmp_path}", "ensemble=average", "report.full=false"
    )
    assert result.status == 0, result.err
    (folder,) = tmp_path.glob("*evaluation")
    assert len(table(folder, "ranking")) == 3
    assert not (folder / "figures").exists()
