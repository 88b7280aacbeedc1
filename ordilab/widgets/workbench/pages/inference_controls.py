"""The secondary controls of step 4: further tests, clustering and the surface."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ....data.labels import format_level
from ....data.variables import convert_to_factor, is_quantitative
from ....pipeline.clustering import CLUSTERING_METHODS, Clusters
from ....pipeline.dataset import Dataset
from ....pipeline.derived import get_clusters, get_eigenvectors
from ....pipeline.inference import GROUP_TESTS
from ....pipeline.specs import InferenceSpec
from ...core.inputs import Dropdown, create_bound_checkbox, create_button
from ..session import Session
from .base import ListPicker, Picker
from .lazy_controls import LazyControls

_MAX_LISTED_SPECIES = 600
_MAX_TREATMENT_LEVELS = 30
_SELECTIONS = {None: "no", "backward": "backward", "two-way": "two-way"}


def render_test_controls(controls: LazyControls, bench: Session, dataset: Dataset) -> None:
    """Show the controls that request tests, beyond the tested terms, blocks and plots."""
    show = partial(controls.show, bench)
    measured = dataset.underived.env
    env = pd.DataFrame() if measured is None else measured
    names = {name: str(name) for name in env}
    is_custom = tuple(bench.group_tests) != InferenceSpec().group_tests
    if menu := show(
        "group_tests", lambda: ListPicker(bench, "group_tests", "With", 160), is_in_effect=is_custom
    ):
        menu.show_items({key: spec.label for key, spec in GROUP_TESTS.items()}, bench.group_tests)
    show(
        "cyclic",
        lambda: create_bound_checkbox(bench, "cyclic", "Rows are a series"),
        is_in_effect=bench.cyclic,
    )
    show(
        "term_selection",
        lambda: Dropdown(bench, "term_selection", "Select terms", _SELECTIONS),
        is_applicable=bench.analysis is not None and bench.analysis.plan.method.is_constrained,
        is_in_effect=bench.term_selection is not None,
    )
    for name, label, choices in (
        ("mantel_variables", "Mantel", names),
        ("coordinates", "Coordinates", {name: names[name] for name in env if is_quantitative(env[name])}),
    ):
        chosen = bench.get_settings()[name]
        create = partial(ListPicker, bench, name, label, 95)
        if menu := show(name, create, is_applicable=bool(choices), is_in_effect=bool(chosen)):
            menu.show_items(choices, chosen)
    _render_eigenvector_buttons(controls, bench, dataset)
    if dataset.species is not None:
        _render_response_curve_menus(controls, bench, env)


def render_map_controls(controls: LazyControls, bench: Session, dataset: Dataset) -> None:
    """Show the controls that add a surface or clusters to the map."""
    show = partial(controls.show, bench)
    create_surface_menu = partial(Dropdown, bench, "surface", "Surface", [], 95)
    if menu := show("surface", create_surface_menu, is_in_effect=bench.surface is not None):
        columns = () if dataset.env is None else dataset.env.items()
        species = () if dataset.species is None else dataset.species.columns[:_MAX_LISTED_SPECIES]
        choices = [*(name for name, column in columns if is_quantitative(column)), *species]
        menu.set_options({None: "none"} | {name: str(name) for name in choices})
    clusters = get_clusters(dataset)
    create_method_menu = partial(Picker, "Cluster", partial(_choose_clustering, bench), 130)
    if picker := show("clustering", create_method_menu, is_in_effect=clusters is not None):
        methods = {
            key: method.name
            for key, method in CLUSTERING_METHODS.items()
            if dataset.species is not None or not method.takes_table
        }
        picker.show({None: "no"} | methods, None if clusters is None else clusters.spec.method)
    picker = show(
        "clustering",
        partial(Picker, "Groups", partial(_choose_group_count, bench), 135),
        is_applicable=clusters is not None,
        is_in_effect=True,
        key="group_count",
    )
    if picker and clusters:
        picker.show(_label_group_counts(clusters), clusters.group_count)


def _label_group_counts(clusters: Clusters) -> dict[int, str]:
    widths, best = clusters.counts.table["silhouette"], clusters.counts.best["silhouette"]
    labels = {k: f"{k}: silhouette {width:.2f}{', best' if k == best else ''}" for k, width in widths.items()}
    return (
        labels
        if clusters.group_count in labels
        else labels | {clusters.group_count: str(clusters.group_count)}
    )


def _choose_clustering(bench: Session, method: str | None) -> None:
    if method is None:
        bench.remove_clusters()
    else:
        bench.cluster_sites(method, None if bench.clusters is None else bench.clusters.spec.group_count)


def _choose_group_count(bench: Session, group_count: int) -> None:
    if bench.clusters is not None:
        spec = replace(bench.clusters.spec, group_count=group_count)
        bench.edit_project_in_task(
            lambda project: project.set_derived(clustering=spec), f"Chose {group_count} groups."
        )


def _render_eigenvector_buttons(controls: LazyControls, bench: Session, dataset: Dataset) -> None:
    eigenvectors, coordinates = get_eigenvectors(dataset), tuple(bench.coordinates)
    is_current = eigenvectors is not None and coordinates in ((), eigenvectors.coordinates)
    tooltip = "Add spatial eigenvectors as variables. A constrained model is then partitioned with them."
    for label, action, is_applicable in (
        ("Add dbMEMs", bench.add_eigenvectors, bool(coordinates) and not is_current),
        ("Remove dbMEMs", bench.remove_eigenvectors, is_current),
    ):
        create = partial(create_button, bench, label, action, tooltip="" if is_current else tooltip)
        controls.show(bench, "coordinates", create, is_applicable=is_applicable, is_in_effect=True, key=label)


def _render_response_curve_menus(controls: LazyControls, bench: Session, env: pd.DataFrame) -> None:
    show = partial(controls.show, bench)
    names = {None: "none"} | {name: str(name) for name in env}
    has_treatment = bench.treatment in env

    def choose_treatment(name: object) -> None:
        bench.configure(treatment=name, control_level=None)

    create = partial(Picker, "Response curves of", choose_treatment, 95)
    if picker := show("treatment", create, is_applicable=env.shape[1] > 1, is_in_effect=has_treatment):
        picker.show(names, bench.treatment)
    create_time_menu = partial(Dropdown, bench, "time", "over time", [], 95)
    if menu := show("time", create_time_menu, is_applicable=has_treatment, is_in_effect=True):
        menu.set_options(names)
    create_control_menu = partial(Dropdown, bench, "control_level", "Control", [], 95)
    if menu := show("control_level", create_control_menu, is_applicable=has_treatment, is_in_effect=True):
        levels = convert_to_factor(env[bench.treatment]).categories[:_MAX_TREATMENT_LEVELS].tolist()
        menu.set_options({None: "first level"} | {level: format_level(level) for level in levels})
