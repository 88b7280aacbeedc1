"""Draft the methods and results of a report, with its references and the record of the data."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from ..._utils.formatting import format_count
from ...data.labels import build_mask
from ...data.provenance import StepKind, get_steps
from ...data.transform import TRANSFORMATIONS
from ...data.variables import VariableType, classify_variable, is_quantitative
from ...methods.distance import INDICES
from ...methods.ordination.base import EigenOrdination
from ...methods.ordination.constrained import Constrained
from ...methods.ordination.dca import DCA
from ...methods.ordination.nmds import NMDS
from ...methods.ordination.outlines import OUTLINES
from ..analysis import Analysis
from ..comparison import compute_agreement
from ..dataset import Dataset
from ..derived import get_clusters
from ..inference.permutations import describe_permutations
from ..inference.spec import CompletedTest, list_circular_variables
from ..recommendations import HIGH_STRESS
from ..references import (
    DEATH_1999,
    HURLBERT_1971,
    LEGENDRE_LEGENDRE_2012,
    PREPARATION_REFERENCES,
    Bibliography,
)
from ..runner import Panel, Report
from ..specs import format_term, list_variables
from ..wording import format_p_value, join_names
from .derived_paragraphs import describe_diversity, describe_variables, report_clusters

_INERTIA_NAMES = {
    "linear": "variance",
    "unimodal": "inertia",
    "distance": "inertia (the sum of all eigenvalues)",
}


def write_paragraphs(report: Report) -> str:
    """Return the sections Methods, Results, Record of the data and References as plain text."""
    bibliography, dataset = Bibliography(), report.project.require_dataset()
    methods, results, record = [], [], list(dataset.notes)
    for panel in report.panels:
        label = [f"Panel ({panel.letter})."] if panel.letter else []
        methods.append([*label, *_describe_panel(panel, bibliography)])
        results.append([*label, *_report_panel(panel)])
        record += panel.analysis.fit.notes
    tests = [test for panel in report.panels for test in panel.completed_tests]
    closing = [
        *describe_variables(dataset, bibliography),
        *([describe_diversity(report.current.analysis.plan, bibliography)] if report.has_diversity else []),
        *_describe_dates(report, dataset),
        *describe_permutations(tests, report.project.inference, bibliography),
        f"All analyses used ordilab {version('ordilab')}.",
    ]
    methods[-1] += closing
    if len(report.panels) == 2 and (agreement := compute_agreement(*(p.analysis for p in report.panels))):
        results.append([f"The Procrustes correlation between the two maps was {agreement:.2f}."])
    if clusters := get_clusters(dataset):
        results.append(list(report_clusters(clusters)))
    sections = {
        "Methods": map(" ".join, methods),
        "Results": map(" ".join, results),
        "Record of the data": [" ".join(dict.fromkeys(record))],
        "References": bibliography.list_entries(),
    }
    texts = {title: "\n".join(lines) for title, lines in sections.items()}
    return "\n\n".join(f"{title}\n{text}" for title, text in texts.items() if text) + "\n"


def count_analysed_species(analysis: Analysis) -> int:
    """Return the number of species that entered the fit and occur at one of its sites at least."""
    species, used = analysis.plan.abundances, analysis.fit.species
    assert species is not None and analysis.plan.table is not None
    columns = (analysis.plan.table if used is None else used).columns
    return int(((species != 0).any().to_numpy() & build_mask(species.columns, columns)).sum())


def _describe_panel(panel: Panel, bibliography: Bibliography) -> Iterator[str]:
    yield from _describe_data(panel.analysis, bibliography)
    yield from _describe_ordination(panel.analysis, bibliography)
    yield from _describe_figure(panel.analysis)
    for test in panel.completed_tests:
        if not test.is_circular:
            yield test.spec.describe(test, bibliography)


def _cite_preparation(key: str | None, bibliography: Bibliography) -> str:
    return f" ({bibliography.cite(PREPARATION_REFERENCES[key])})" if key in PREPARATION_REFERENCES else ""


def _describe_data(analysis: Analysis, bibliography: Bibliography) -> Iterator[str]:
    dataset, spec = analysis.plan.dataset, analysis.plan.spec
    sites = format_count(len(dataset.sites), "site")
    if dropped_count := len(dataset.original.sites) - len(dataset.sites):
        sites += f", after excluding {format_count(dropped_count, 'site')} (see the record below)"
    if (species := analysis.plan.abundances) is None:
        yield f"We analysed a matrix of dissimilarities between {sites}."
        return
    species_count = count_analysed_species(analysis)
    yield f"We analysed {format_count(species_count, 'species')} at {sites}."
    if depth := spec.rarefaction_depth:
        yield (
            f"Each site was first rarefied to {depth:,} individuals ({bibliography.cite(HURLBERT_1971)}), "
            "in one random draw without replacement."
        )
    frequencies = (species != 0).sum()
    excluded_count = int((frequencies < spec.min_sites).sum())
    if excluded_count:
        reason = f"at fewer than {spec.min_sites} sites" if spec.min_sites > 1 else "at none of these sites"
        yield f"We left out {excluded_count} of the table's {species.shape[1]} species, found {reason}."
    if constant_count := species.shape[1] - excluded_count - species_count:
        yield f"We left out {format_count(constant_count, 'species')} of constant abundance."
    transforms = [
        str(step.parameters["name"]) for step in get_steps(species) if step.kind is StepKind.TRANSFORM
    ]
    if spec.transform is not None:
        transforms.append(TRANSFORMATIONS[spec.transform].name)
    if transforms:
        citation = _cite_preparation(spec.transform, bibliography)
        yield f"Abundances were transformed: {', then '.join(transforms)}{citation}."
    else:
        yield "Abundances were not transformed."
    if spec.pseudocount:
        yield f"A pseudocount of {spec.pseudocount:g} was added before taking logarithms."


def _describe_ordination(analysis: Analysis, bibliography: Bibliography) -> Iterator[str]:
    plan, method = analysis.plan, analysis.plan.reported_method
    text = (
        f"Sites were ordinated by {method.full_name} ({method.name}; {bibliography.cite(method.reference)})"
    )
    if method.takes_distances and plan.index is not None:
        text += f" of {INDICES[plan.index].name} dissimilarities{_cite_preparation(plan.index, bibliography)}"
    if plan.spec.terms:
        text += f", constrained by {join_names(map(format_term, plan.spec.terms))}"
    yield f"{text}."
    if plan.spec.step_across:
        yield (
            "Dissimilarities at their upper bound were replaced by shortest paths "
            f"(step-across; {bibliography.cite(DEATH_1999)})."
        )
    if plan.spec.sqrt_distances:
        yield f"We took the square root of each dissimilarity ({bibliography.cite(LEGENDRE_LEGENDRE_2012)})."
    yield from plan.method.describe(analysis.fit, plan.spec.options)


def _describe_figure(analysis: Analysis) -> Iterator[str]:
    if analysis.plan.method.has_scaling:
        kind = "linear-combination" if analysis.site_kind == "lc" else "weighted-average"
        scores = f" and {kind} site scores" if "lc" in analysis.fit.kinds else ""
        yield f"The figure uses scaling {analysis.scaling}{scores}."
    env, colour_by = analysis.plan.dataset.env, analysis.view.get("colour_by")
    if (
        env is not None
        and colour_by is not None
        and analysis.outlines
        and not is_quantitative(env[colour_by])
    ):
        outlines = "; and by ".join(OUTLINES[outline] for outline in analysis.outlines)
        yield f"Groups of {colour_by} are outlined by {outlines}."


def _describe_dates(report: Report, dataset: Dataset) -> Iterator[str]:
    terms = [term for panel in report.panels for term in panel.analysis.plan.spec.terms]
    terms += [
        term for panel in report.panels for test in panel.completed_tests for term in test.planned.terms
    ]
    env = pd.DataFrame() if dataset.env is None else dataset.env
    if dates := [name for name in list_variables(terms) if classify_variable(env[name]) is VariableType.DATE]:
        yield f"Dates ({join_names(dates)}) were treated as a number of days."


def _report_panel(panel: Panel) -> Iterator[str]:
    yield from _report_fit(panel.analysis)
    for test in panel.completed_tests:
        if not test.is_circular:
            yield from (test.spec.report or _report_test)(test)
    yield from dict.fromkeys(test.circularity for test in panel.completed_tests if test.circularity)
    for failed in panel.failed_tests:  # the error's message addresses the analyst, not the reader
        yield f"{failed.planned.heading}: not computable for these data."


def _report_fit(analysis: Analysis) -> Iterator[str]:
    fit = analysis.fit
    yield from analysis.warnings
    if isinstance(fit, NMDS):
        yield f"Stress was {fit.stress:.3f}."
        if fit.stress >= HIGH_STRESS:
            yield f"That is above {HIGH_STRESS}, so distances on the map are only a rough guide."
        if fit.degenerate and fit.degenerate not in analysis.warnings:
            yield fit.degenerate
    if isinstance(fit, DCA):
        lengths = join_names(f"{fit.axis_lengths[axis]:.2f}" for axis in analysis.axis_names)
        eigenvalues = join_names(f"{fit.eigenvalues[axis]:.3f}" for axis in analysis.axis_names)
        axes = join_names(analysis.axis_names)
        yield f"{axes} were {lengths} SD units long, with eigenvalues {eigenvalues}."
    if isinstance(fit, EigenOrdination):
        proportions = join_names(
            f"{fit.explained.loc[axis, 'proportion']:.1%}" for axis in analysis.axis_names
        )
        total = _INERTIA_NAMES["distance" if analysis.plan.method.takes_distances else fit.response]
        yield f"{join_names(analysis.axis_names)} held {proportions} of the total {total}."
    if isinstance(fit, Constrained):
        if fit.aliased:
            yield f"Aliased, and so left out: {join_names(fit.aliased)}."
        if fit.saturated:
            yield "The model was saturated, and was not tested."
        elif analysis.plan.spec.terms:
            yield f"The variables explained {fit.r2:.1%} (adjusted R² = {fit.adjusted_r2:.3f})."


def _report_test(test: CompletedTest) -> Iterator[str]:
    table, statistic = test.result.table, test.result.statistic_name
    for name, row in table.iloc[: test.result.null.shape[1]].iterrows():
        subject = test.spec.name_row(test, name)
        if pd.isna(row["p"]):
            if name not in list_circular_variables(test.analysis, test.planned.terms):
                yield f"{subject}: not testable under these permutations."
            continue
        numbers = [f"R² = {row['r2']:.3f}"] if "r2" in row else []
        if statistic == "F":
            residual_df = (
                row["residual_df"] if "residual_df" in row else table["df"].loc[["Residual"]].iloc[-1]
            )
            degrees = "" if pd.isna(residual_df) else f"({row['df']:g}, {residual_df:g})"
            numbers.append(f"F{degrees} = {row['F']:.2f}")
        elif statistic != "r2":
            numbers.append(f"{statistic} = {row[statistic]:.3f}")
        yield f"{subject}: {', '.join(numbers)}, p = {format_p_value(row['p'])}."
