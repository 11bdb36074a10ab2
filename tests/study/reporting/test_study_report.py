import base64
import re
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
    # Only the first has two features, and so gets a figure of the cores.
    keys["datasets"] = [
        blobs(f"d{n}", n_objects=20, n_clusters=2, n_features=2 + n) for n in range(4)
    ]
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


def counted(out):
    """The means of d1, with each failed run as the worst run or random labels on its data set."""
    scores = pd.read_csv(out / "scores.csv").query("measure == 'transport.d1'")
    _, classes = study.load_dataset("blobs", params={"n_objects": 20, "n_clusters": 2})
    shuffled = np.random.default_rng(0).permutation(classes.labels)
    worst = scores.groupby("dataset")["value"].transform("max")
    filled = scores["value"].fillna(worst.clip(lower=se.transport(classes, shuffled).d1))
    return filled.groupby([scores["dataset"], scores["algorithm"]]).mean().unstack()


def test_ranks_follow_the_direction_and_what_only_describes_has_none(out):
    ranks = table(out, "summary.ranks")
    assert list(ranks) == ["transport.d1", "transport.d1_unsound"]
    assert ranks["transport.d1"].to_dict() == counted(out).rank(axis=1).mean().to_dict()
    assert list(ranks["transport.d1_unsound"]) == [1, 2, 0]
    assert {"coverage", "transport.d0"} < set(table(out, "summary.means"))
    assert "textbf" not in (out / "tables" / "transport.d0.means.tex").read_text("utf-8")


def test_means_and_spreads_are_as_measured_with_their_averages_below(out):
    scores = pd.read_csv(out / "scores.csv").query("measure == 'transport.d1'")
    expected = scores.groupby(["dataset", "algorithm"], sort=False)["value"].agg(["mean", "std"])
    found = table(out, "transport.d1.means")[["mean", "sd"]]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), nan_ok=True)
    averages = expected["mean"].groupby("algorithm", sort=False).mean()
    last = (out / "tables" / "transport.d1.means.tex").read_text("utf-8").splitlines()[-3]
    assert last.startswith(r"\hline average")
    assert re.findall(r"(?<!counts as )0\.\d{3}", last) == [f"{mean:.3f}" for mean in averages]
    filled = counted(out).mean()[["vague", "wrong"]]
    assert re.findall(r"counts as (0\.\d{3})", last) == [f"{mean:.3f}" for mean in filled]


def test_the_tests_are_those_of_the_functions(out):
    means = counted(out)
    tests = table(out, "summary.tests").loc["transport.d1"]
    friedman, quade = study.friedman(means, False, control="wrong"), study.quade(means)
    assert list(tests["pvalue"]) == pytest.approx([friedman.pvalue, quade.pvalue])
    against = table(out, "summary.wilcoxon").set_index("algorithm").loc["vague"]
    assert against["pvalue_rank_holm"] == pytest.approx(friedman.holm["pvalue_holm"]["vague"])
    assert against["pvalue"] == study.wilcoxon(means, False, control="wrong")["pvalue"]["vague"]
    pair = table(out, "summary.pairs").query("first == 'vague' and second == 'wrong'").iloc[0]
    assert pair["quade"] == pytest.approx(quade.pairwise.loc["vague", "wrong"])
    assert pair["nemenyi"] == pytest.approx(study.nemenyi(means).loc["vague", "wrong"])


def test_the_page_says_what_is_missing_and_what_was_out_of_reach(out):
    text = " ".join(Page(out / "report.html").text.split())
    assert "2 of 8 of wrong and 1 of 8 of vague" in text
    assert "(3 of 4 data sets), 2 unsound" in text
    assert "1-d3-0.npz" in text
    # Two comparisons need 2 * 2**(1 - n) <= 0.05.
    assert "No outcome could reach 0.05 with 4 data sets; it takes at least 7." in text
    assert "No significant difference" not in text


def test_the_document_puts_what_a_paper_prints_before_the_appendix(out):
    paper, appendix = (out / "tables-and-figures.tex").read_text("utf-8").split(r"\appendix")
    assert all(name in paper for name in ("summary.ranks", "transport.d1.means", "d1.pdf"))
    assert all(name in appendix for name in ("summary.times", "d1.wilcoxon.pdf", "Nemenyi &"))
    stems = [
        f"summary.{name}" for name in ("means", "ranks", "wilcoxon", "tests", "datasets", "times")
    ]
    stems += [f"{column}.means" for column in ("coverage", "transport.d0", "transport.d1")]
    expected = {f"{stem}.{ending}" for stem in stems for ending in ("csv", "tex")}
    expected |= {"summary.pairs.csv", "transport.d1.ranks.csv"}
    assert {path.name for path in (out / "tables").iterdir()} == expected


def test_the_page_stands_alone_and_names_stay_text(out):
    page = Page(out / "report.html")
    assert MARKUP in page.text
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    anchors = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
    assert {attributes["href"] for tag, attributes in page.tags if tag == "a"} == anchors
    images = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert len(images) == 5  # two diagrams, score against coverage, the intervals, and the cores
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
    assert "no lead is sure" in text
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
    assert "Under transport d1, good has the best average rank, 1.00 among 3." in opening
    assert (
        "transport d1 good 0.000 Significantly ahead of poor only (Friedman p = 9.1e-04)" in opening
    )
    assert "Better than poor. Worse than good." in opening
    assert 'Add "pair_correlation" to the measures' in opening
    assert "max_work" not in opening
