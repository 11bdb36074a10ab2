import base64
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from study_support import Page, blobs, probe, small

import softeval as se
from softeval import study
from softeval.cli import main

MARKUP = r"=<script>x</script> & $\bad{_}% #1"
# For each algorithm, how many of 20 objects it leaves between the classes, and how many it swaps.
FAULTS = {"vague": (12, 0), "wrong": (0, 1), MARKUP: (2, 2)}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Saved partitions whose order is known. One algorithm lacks a data set, and one a seed."""
    folder = tmp_path_factory.mktemp("report")
    for place, (n_vague, n_swapped) in enumerate(FAULTS.values()):
        for dataset in range(4):
            for seed in range(2):
                upper = np.repeat(np.eye(2, dtype=int), 10, axis=0)
                upper[: n_vague + seed] = 1
                upper[20 - n_swapped * (dataset + 1) :] = [1, 0]
                se.write(se.RoughPartition(upper), folder / f"{place}-d{dataset}-{seed}.npz")
    for name in ("1-d3-0.npz", "1-d3-1.npz", "0-d2-1.npz"):
        (folder / name).unlink()
    algorithms = [
        {"name": name, "partitions": folder / f"{place}-{{dataset}}-{{seed}}.npz"}
        | {"allow_missing": True}
        for place, name in enumerate(FAULTS)
    ]
    keys = small(*algorithms, title=MARKUP, seeds=2, control="wrong")
    keys["measures"] = ["coverage", "transport"]
    keys["datasets"] = [blobs(f"d{number}", n_objects=20, n_clusters=2) for number in range(4)]
    with pytest.warns(se.SoftevalWarning, match="3 of 24 runs failed"):
        study.run(keys, folder / "out")
    return folder / "out"


def table(out, name):
    return pd.read_csv(out / "tables" / f"{name}.csv", index_col=0)


def test_the_columns_of_scores_are_those_of_compare(out):
    scores = pd.read_csv(out / "scores.csv")
    assert list(scores) == ["dataset", "algorithm", "seed", "measure", "value", "status", "message"]
    columns = se.compare([0, 1], {0: [0, 1]}, ["coverage", "transport"]).columns
    assert list(scores["measure"]) == list(columns) * 24


def test_ranks_follow_each_direction_and_d0_and_d1_apart(out):
    ranks = table(out, "summary.ranks")
    assert list(ranks["coverage"]) == [3, 1, 2]
    assert list(ranks["transport.d0"]) == [1, 2, 3]
    assert ranks["transport.d1"]["wrong"] == 1


def test_means_spreads_and_tests_are_those_of_the_scores(out):
    scores = pd.read_csv(out / "scores.csv").query("measure == 'transport.d1'")
    expected = scores.groupby(["dataset", "algorithm"], sort=False)["value"].agg(["mean", "std"])
    found = table(out, "transport.d1.means")[["mean", "sd"]]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), nan_ok=True)
    means = expected["mean"].unstack().drop("d3")
    tests = table(out, "summary.tests").loc["transport.d1"]
    friedman, quade = study.friedman(means, False, control="wrong"), study.quade(means)
    assert list(tests["pvalue"]) == pytest.approx([friedman.pvalue, quade.pvalue])
    holm = table(out, "transport.d1.holm")["pvalue_holm"]
    assert holm.to_dict() == pytest.approx(friedman.holm["pvalue_holm"].to_dict())
    pair = table(out, "transport.d1.quade").loc["vague", "wrong"]
    assert pair == pytest.approx(quade.pairwise.loc["vague", "wrong"])


def test_the_page_says_what_is_missing(out):
    text = Page(out / "report.html").text
    assert "Left out of the ranks and tests: data sets with a missing value ('d3')" in text
    assert "(1 of 2)" in text
    assert "1-d3-0.npz" in text


def test_the_page_stands_alone_and_names_stay_text(out):
    page = Page(out / "report.html")
    assert MARKUP in page.text
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    anchors = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
    assert {attributes["href"] for tag, attributes in page.tags if tag == "a"} == anchors
    images = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert len(images) == 5  # three diagrams, score against coverage, and the intervals
    for image in images:
        svg = base64.b64decode(image.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert MARKUP in "".join(ElementTree.fromstring(svg).itertext())
    assert table(out, "summary.means").index[2] == f"'{MARKUP}"
    latex = (out / "tables" / "summary.means.tex").read_text()
    assert r"\& \$\textbackslash{}bad\{\_\}\% \#1" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_every_latex_table_compiles(out, tmp_path):
    body = "\n\n".join(path.read_text("utf-8") for path in (out / "tables").glob("*.tex"))
    text = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(text, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error"]
    subprocess.run([*command, "all.tex"], cwd=tmp_path, check=True)
    document = [f"-output-directory={tmp_path}", "tables-and-figures.tex"]
    subprocess.run([*command, *document], cwd=out, check=True)


def test_the_report_comes_again_from_the_folder_alone(out, tmp_path, capsys):
    shutil.copytree(out / "fits", tmp_path / "fits")
    shutil.copy(out / "study.json", tmp_path)
    assert main(["study", "report", str(tmp_path)]) == 0
    assert "report.html" in capsys.readouterr().out
    for path in out.rglob("*.*"):
        assert (tmp_path / path.relative_to(out)).read_bytes() == path.read_bytes()


@pytest.mark.usefixtures("scratch_registry")
def test_an_estimate_never_passes_for_exact(tmp_path):
    @se.register_measure("guess", bounds=(0, 1), greater_is_better=True, view="memberships")
    def guess(reference, candidate):
        return se.Estimate(value=0.5, low=0.4009, high=0.5991, confidence=0.9)

    scores = study.run(small(probe("p"), probe("q"), measures=["guess"]), tmp_path)
    assert list(scores["value"][:3]) == [0.5, 0.4009, 0.5991]
    text = " ".join(Page(tmp_path / "report.html").text.split())
    assert "≈0.500 [0.400, 0.600]" in text
    assert "90% confidence" in text
    assert "overlap in 1 of the 1 comparisons" in text
    assert r"$\approx$0.500" in (tmp_path / "tables" / "summary.means.tex").read_text()


@pytest.mark.usefixtures("without_figures")
def test_the_page_opens_with_who_wins_and_whether_significantly(tmp_path):
    for n_wrong in range(3):
        se.write(
            se.HardPartition([1] * n_wrong + [0] * (10 - n_wrong) + [1] * 10), tmp_path / "p.npz"
        )
        for number in range(7):
            shutil.copy(tmp_path / "p.npz", tmp_path / f"{n_wrong}-d{number}.npz")
    names = ["good", "fair", "poor"]
    saved = [
        {"name": n, "partitions": tmp_path / f"{i}-{{dataset}}.npz"} for i, n in enumerate(names)
    ]
    datasets = [blobs(f"d{number}", n_objects=20, n_clusters=2) for number in range(7)]
    measures = ["transport.d1:max_work=2e8", "coverage"]
    study.run(small(*saved, datasets=datasets, measures=measures, control="fair"), tmp_path / "out")
    text = " ".join(Page(tmp_path / "out" / "report.html").text.split())
    # Chi-squared is 14, the critical difference 1.25, and Wilcoxon's p after Holm 4 / 2**7.
    opening = text[: text.index("Means over")]
    assert "transport d1 good 0.000 Ahead of poor (Friedman p = 9.1e-04)" in opening
    assert "Better than poor. Worse than good." in opening
    assert "could differ by chance (Friedman p = 1.000). No significant difference." in opening
    assert "max_work" not in opening
