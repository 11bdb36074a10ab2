"""Everything that a report shows, and which of it a paper would print."""

from dataclasses import dataclass, field, replace

from softeval.study.ranking.results import Results
from softeval.study.reporting import setup
from softeval.study.reporting.ablation import ablation_table
from softeval.study.reporting.document import Items
from softeval.study.reporting.figures import Figure
from softeval.study.reporting.findings import Finding, answer, findings
from softeval.study.reporting.gains import gains_table, tested_gains
from softeval.study.reporting.limits import core_caveat, flattery, limits, notes_on
from softeval.study.reporting.means import means_table, ranks_table
from softeval.study.reporting.sections import Section, leading, sections_of
from softeval.study.reporting.significance import (
    MOST_PAIRED,
    pairs_table,
    tests_table,
    wilcoxon_table,
)
from softeval.study.reporting.summary import summary_means, summary_ranks
from softeval.study.reporting.tables import Table
from softeval.study.spec.manifest import Record, variants

_PRINTED_TABLES = ("means", "ranks", "wilcoxon", "gains", "ablation")


@dataclass(eq=False)
class Chapter:
    """One column of a measure. Its first table has the means."""

    section: Section
    notes: list[str]
    tables: list[Table]
    diagrams: list[Figure] = field(default_factory=list)


@dataclass(eq=False)
class Contents:
    lead: Section | None
    answer: list[str]
    limits: list[str]
    findings: list[Finding]
    # Those that belong to no one measure, by name.
    tables: dict[str, Table]
    chapters: list[Chapter]
    curves: list[Figure] = field(default_factory=list)
    cores: list[Figure] = field(default_factory=list)
    overview: list[Figure] = field(default_factory=list)
    # For each grid, with the figure that says most first.
    grids: list[list[Figure]] = field(default_factory=list)

    def in_print(self) -> tuple[Items, dict[str, Items]]:
        """What a paper prints, and under their headings the parts of its appendix."""
        lead = next((c for c in self.chapters if c.section is self.lead), self.chapters[0])
        paper: Items = [self.tables["datasets"], lead.tables[0]]
        paper += [self.tables[name] for name in _PRINTED_TABLES if name in self.tables]
        for figures in (lead.diagrams, self.curves, self.cores, *self.grids):
            paper += figures[:1]
        rest: dict[str, Items] = {
            "All measures": [
                *self.tables.values(),
                *self.overview,
                *self.curves,
                *self.cores,
                *(figure for figures in self.grids for figure in figures),
            ]
        }
        for chapter in self.chapters:
            rest.setdefault(chapter.section.label, []).extend([*chapter.tables, *chapter.diagrams])
        return paper, {name: [i for i in items if i not in paper] for name, items in rest.items()}


def tables_and_text(results: Results, most_drawn: int) -> Contents:
    manifest, sections = results.manifest, list(sections_of(results))
    lead, gains = leading(sections), tested_gains(sections, manifest)
    found = sorted(findings(sections), key=lambda finding: finding.section is not lead)
    # Gains have a table of their own.
    scores = [section for section in sections if not section.is_gain]
    tables = [summary_means(scores, manifest)]
    if competing := [section for section in sections if section.competes]:
        tables.append(summary_ranks(competing, manifest))
    if tested := {section: section.verdict for section in sections if section.verdict}:
        tables += [wilcoxon_table(tested, manifest), tests_table(tested, manifest)]
    if variants(manifest):
        tables.append(ablation_table(sections, manifest))
    tables = [_with_caveats(table, manifest, sections) for table in tables]
    if gains:
        tables.append(_with_caveats(gains_table(gains, manifest), manifest, list(gains)))
    settings = setup.settings_table(results, {s.column: s.label for s in sections})
    tables += filter(None, [settings, setup.datasets_table(manifest), setup.times_table(results)])
    return Contents(
        lead,
        list(answer(found[0] if found else None, gains)),
        [*setup.weighing_notes(results.manifest), *limits(results, sections, lead)],
        found,
        {table.name: table for table in tables},
        [_chapter(section, most_drawn) for section in sections],
    )


def _chapter(section: Section, most_drawn: int) -> Chapter:
    tables = [means_table(section)]
    if section.competes:
        tables.append(ranks_table(section))
    if section.verdict is not None and len(section.merits.methods) <= MOST_PAIRED:
        tables.append(pairs_table(section, section.verdict))
    tables = [_with_caveats(table, section.manifest, [section]) for table in tables]
    return Chapter(section, list(notes_on(section, most_drawn)), tables)


def _with_caveats(table: Table, manifest: Record, sections: list[Section]) -> Table:
    """A table leaves for a paper without the page around it, so it takes its caveats along."""
    caption = table.caption + core_caveat(sections)
    return replace(table, caption=" ".join([caption, *flattery(manifest, sections)]))
