"""The ablation table: each algorithm that has variants, and what each variant loses."""

from dataclasses import replace

import pandas as pd

from softeval.study.ranking.families import against_control
from softeval.study.ranking.signed_ranks import signed_rank_tests
from softeval.study.reporting.findings import wilcoxon_reach
from softeval.study.reporting.means import mean_cells
from softeval.study.reporting.sections import Section
from softeval.study.reporting.significance import bound_note
from softeval.study.reporting.summary import marks
from softeval.study.reporting.tables import Cell, Table, with_record
from softeval.study.spec.manifest import Record, variants


def ablation_table(sections: list[Section], manifest: Record) -> Table:
    families: dict[str, list[str]] = {}
    for variant, full in variants(manifest).items():
        families.setdefault(full, [full]).append(variant)
    cells: dict[str, dict[str, Cell]] = {section.label: {} for section in sections}
    parts = []
    for section in sections:
        means = mean_cells(section)
        for full, names in families.items():
            found = _numbers(section, full, names)
            parts.append(found)
            for name, row in found.iterrows():
                cell = replace(means[name], is_bold=False)
                if name != full and section.competes:
                    cell = with_record(cell, row, section.has_bounded_pvalues)
                cells[section.label][str(name)] = cell
    caption = (
        "Ablation: means over the data sets. With each variant are the wins/ties/losses of the "
        "full algorithm against it, and the p-value of Wilcoxon's test after Holm's correction for "
        f"its variants. Bold differs from the full algorithm at {manifest['alpha']:g}."
    )
    caption += wilcoxon_reach(max(map(len, families.values())) - 1, sections)
    caption += marks(sections)
    caption += bound_note(sections)
    shown = pd.DataFrame(cells).rename_axis("algorithm")
    return Table("ablation", caption, shown, pd.concat(parts).reset_index())


def _numbers(section: Section, full: str, names: list[str]) -> pd.DataFrame:
    found = section.overall.loc[names]
    found.insert(0, "measure", section.heading)
    found.insert(1, "variant_of", [None, *[full] * (len(names) - 1)])
    found.insert(3, "change", found["mean"] - found["mean"][full])
    if not section.competes:
        return found
    everyone = list(dict.fromkeys([*section.merits.methods, *names]))
    tests = against_control(signed_rank_tests, section.counted(everyone).among(names), full)
    tests["is_significant"] = tests["pvalue_holm"] <= section.manifest["alpha"]
    return found.join(tests)
