"""The arguments and the data sets that the experiments share."""

import argparse
import tomllib
from pathlib import Path

import pandas as pd

from softeval import SoftevalError, study


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, required=True, help="the folder of the results")
    parser.add_argument("--data", type=Path, help="a folder of CSV tables to use as well")
    parser.add_argument("--label", default="class", help="their column of classes; default: class")
    return parser


def dataset_entries(arguments):
    """Iris, wine and the folder's tables as ``[[datasets]]``. A table replaces its namesake."""
    entries = {name: {"name": name} for name in ("iris", "wine")}
    if arguments.data is not None:
        if not (tables := sorted(arguments.data.glob("*.csv"))):
            raise SoftevalError(f"--data: there is no CSV table in {arguments.data}")
        for path in tables:
            entries[path.stem] = {"name": path.stem, "path": path, "label": arguments.label}
    return list(entries.values())


def run_study(name, arguments, scale, **changes):
    """Run a study file of this folder on the chosen data sets. Gives the means over the seeds."""
    keys = tomllib.loads(Path(__file__).with_name(f"slides_{name}.toml").read_text("utf-8"))
    keys["datasets"] = [entry | {"scale": scale} for entry in dataset_entries(arguments)]
    scores = study.run(keys | changes, arguments.out / name, jobs=arguments.jobs)
    print(f"\nreport: {arguments.out / name / 'report.html'}")
    return scores.pivot_table(
        "value", "dataset", ["measure", "algorithm"], dropna=False, sort=False
    )


def over_datasets(means):
    """Algorithms by measures. A data set that lacks one algorithm's value counts for none."""
    measures = means.columns.unique(0)
    return pd.DataFrame({measure: means[measure].dropna().mean() for measure in measures})


def run(parser, experiment):
    """Run an experiment, and end on one line if its input is bad."""
    arguments = parser.parse_args()
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
        experiment(arguments)
    except (SoftevalError, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


def show(title, table, path):
    """Print a table to three places, and save it with every digit."""
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format, na_rep='')}", flush=True)
    table.to_csv(path)
