"""Save and open a project as versioned JSON. docs/project-files.md specifies the format.

The keys are written out here, so that renaming a field does not change the format.
"""

import os
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._utils.arguments import validate_choice
from ..data.clustering_origin import is_derived_from, mark_groups
from ..data.distances import Distances
from ..data.provenance import ProcessingStep, StepKind, attach_steps, get_steps
from ..data.transform import TRANSFORMATIONS
from ..io.json_codec import JsonObject, decode_value, encode_value
from ..io.json_document import DocumentFormat
from ..methods.distance import INDICES
from .clustering import ClusteringSpec
from .dataset import Repair, RepairKind
from .derived import DerivedSpec, derive_variables, get_derived_spec
from .ordination_methods import METHODS
from .project import Project
from .sources import TEACHING_SETS, Origin, Source
from .specs import AnalysisSpec, FigureSpec, InferenceSpec, Options, OrdinationSpec

PROJECT_FORMAT = DocumentFormat(
    name="ordilab project", version=1, content_key="project", writer="the workbench's Save project button"
)
PROJECT_SUFFIX = ".ordilab.json"

_ORIGINS = {"file": Origin.FILE, "teaching set": Origin.TEACHING_SET, "notebook": Origin.NOTEBOOK}
_REPAIR_KINDS = {
    "audit fix": RepairKind.AUDIT_FIX,
    "drop sites": RepairKind.DROP_SITES,
    "to factor": RepairKind.TO_FACTOR,
    "to number": RepairKind.TO_NUMBER,
}


def serialize_project(project: Project) -> bytes:
    """Return the content of the project file."""
    return PROJECT_FORMAT.serialize(_encode_project(project)).encode("ascii")


def parse_project(content: bytes, file_name: str) -> Project:
    """Return the project in ``content``, with its repairs applied again."""
    return PROJECT_FORMAT.parse(content, file_name, _decode_project)


def write_project(project: Project, path: str | os.PathLike[str]) -> Path:
    """Write the project atomically. An existing file is replaced only if it is a project."""
    return PROJECT_FORMAT.write(path, _encode_project(project))


def read_project(path: str | os.PathLike[str]) -> Project:
    return PROJECT_FORMAT.read(path, _decode_project)


def _encode_project(project: Project) -> JsonObject:
    repair_keys = {kind: key for key, kind in _REPAIR_KINDS.items()}
    inference, figure = project.inference, project.figure
    return {
        "community": _encode_source(project.community),
        "env": _encode_source(project.env),
        "clustered": encode_value(_list_clustered_variables(project)),
        "repairs": [
            {"kind": repair_keys[applied.repair.kind], "argument": encode_value(applied.repair.argument)}
            for applied in (() if project.dataset is None else project.dataset.repairs)
        ],
        "derived": _encode_derived(get_derived_spec(project.dataset)),
        "analysis": _encode_analysis(project.analysis),
        "pinned": _encode_analysis(project.pinned),
        "tests": {
            "terms": encode_value(inference.tested),
            "group_tests": list(inference.group_tests),
            "blocks": encode_value(inference.blocks),
            "plots": encode_value(inference.plots),
            "cyclic": inference.is_cyclic,
            "mantel": encode_value(inference.mantel_variables),
            "coordinates": encode_value(inference.coordinates),
            "treatment": encode_value(inference.treatment),
            "time": encode_value(inference.time),
            "control": encode_value(inference.control),
            "selection": inference.selection,
            "diversity": inference.with_diversity,
        },
        "figure": {
            "width_mm": figure.width_mm,
            "caption": figure.with_caption,
            "style": _encode_options(figure.style),
        },
    }


def _decode_project(content: JsonObject, version: int) -> Project:
    community, env = _decode_source(content["community"]), _decode_source(content["env"])
    if community is not None and env is not None and (names := decode_value(content.get("clustered"))):
        assert isinstance(env.table, pd.DataFrame)
        table = env.table.copy()
        for name in names:
            table[name] = mark_groups(table[name], community.table)
        env = replace(env, table=table)
    project = Project().set_sources(community, env)
    for repair in content["repairs"]:
        project = project.apply_repair(
            Repair(_REPAIR_KINDS[repair["kind"]], decode_value(repair["argument"]))
        )
    if project.dataset is not None and "derived" in content:
        dataset = derive_variables(project.dataset, _decode_derived(content["derived"]))
        project = replace(project, dataset=dataset)
    tests, figure = content["tests"], content["figure"]
    validate_choice("selection", tests.get("selection"), (None, "backward", "two-way"))
    return replace(
        project,
        analysis=_decode_analysis(content["analysis"]),
        pinned=_decode_analysis(content["pinned"]),
        inference=InferenceSpec(
            tested=decode_value(tests["terms"]),
            group_tests=tuple(tests["group_tests"]),
            blocks=decode_value(tests["blocks"]),
            plots=decode_value(tests["plots"]),
            is_cyclic=bool(tests.get("cyclic")),
            mantel_variables=decode_value(tests.get("mantel")) or (),
            coordinates=decode_value(tests.get("coordinates")) or (),
            treatment=decode_value(tests.get("treatment")),
            time=decode_value(tests.get("time")),
            control=decode_value(tests.get("control")),
            selection=tests.get("selection"),
            with_diversity=bool(tests.get("diversity")),
        ),
        figure=FigureSpec(
            width_mm=int(figure["width_mm"]),
            with_caption=bool(figure["caption"]),
            style=_decode_options(figure["style"]),
        ),
    )


def _list_clustered_variables(project: Project) -> tuple[Hashable, ...]:
    """Return the supplied variables that are clusters of the community. JSON does not keep their mark."""
    if project.community is None or project.env is None or isinstance(project.env.table, Distances):
        return ()
    columns = project.env.table.items()
    return tuple(name for name, column in columns if is_derived_from(column, project.community.table))


def _encode_derived(spec: DerivedSpec) -> JsonObject:
    clusters = None
    if spec.clustering is not None:
        clusters = {
            "method": spec.clustering.method,
            "groups": spec.clustering.group_count,
            "preparation": _encode_ordination(spec.clustering.preparation),
        }
    return {"clusters": clusters, "eigenvectors": encode_value(spec.coordinates)}


def _decode_derived(encoded: JsonObject) -> DerivedSpec:
    clustering = None
    if (clusters := encoded["clusters"]) is not None:
        group_count = _decode_count(clusters["groups"])
        clustering = ClusteringSpec(
            clusters["method"], group_count, _decode_ordination(clusters["preparation"])
        )
    return DerivedSpec(clustering, decode_value(encoded["eigenvectors"]))


def _decode_count(encoded: int | None) -> int | None:
    return None if encoded is None else int(encoded)


def _encode_source(source: Source | None) -> JsonObject | None:
    if source is None:
        return None
    encoded = {
        "kind": source.kind,
        "origin": next(key for key, origin in _ORIGINS.items() if origin is source.origin),
        "location": source.location,
        "read_options": _encode_options(source.options),
    }
    table = source.table
    if isinstance(table, Distances):
        distances = {
            "labels": encode_value(table.labels),
            "condensed": encode_value(table.condensed),
            "index": table.index,
            "upper_bound": table.upper_bound,
            "notes": list(table.notes),
        }
        return encoded | {"distances": distances}
    steps = [
        {"kind": step.kind.value, "parameters": dict(step.parameters), "description": step.description}
        for step in get_steps(table)
    ]
    return encoded | {"table": encode_value(table), "steps": steps}


def _decode_source(encoded: JsonObject | None) -> Source | None:
    if encoded is None:
        return None
    origin = _ORIGINS[encoded["origin"]]
    # These two fields become identifiers in the exported Python.
    validate_choice("kind", encoded["kind"], ("species", "distances", "env"))
    if origin is Origin.TEACHING_SET:
        validate_choice("teaching set", encoded["location"], TEACHING_SETS)
    table: pd.DataFrame | Distances
    if encoded["kind"] == "distances":
        stored = encoded["distances"]
        table = Distances.from_condensed(
            decode_value(stored["condensed"]),
            decode_value(stored["labels"]),
            stored["index"],
            stored["upper_bound"],
            notes=tuple(stored["notes"]),
        )
    else:
        steps = [
            ProcessingStep(StepKind(step["kind"]), step["parameters"], step["description"])
            for step in encoded["steps"]
        ]
        table = attach_steps(decode_value(encoded["table"]), *steps)
    return Source(
        encoded["kind"], table, origin, encoded["location"], _decode_options(encoded["read_options"])
    )


def _encode_analysis(spec: AnalysisSpec | None) -> JsonObject | None:
    if spec is None:
        return None
    return _encode_ordination(spec.ordination) | {"view": _encode_options(spec.view)}


def _encode_ordination(ordination: OrdinationSpec) -> JsonObject:
    return {
        "method": ordination.method,
        "rarefaction_depth": ordination.rarefaction_depth,
        "min_sites": ordination.min_sites,
        "transform": ordination.transform,
        "distance": ordination.distance,
        "step_across": ordination.step_across,
        "sqrt_distances": ordination.sqrt_distances,
        "pseudocount": ordination.pseudocount,
        "terms": encode_value(ordination.terms),
        "options": _encode_options(ordination.options),
    }


def _decode_analysis(encoded: JsonObject | None) -> AnalysisSpec | None:
    if encoded is None:
        return None
    return AnalysisSpec(_decode_ordination(encoded), _decode_options(encoded["view"]))


def _decode_ordination(encoded: JsonObject) -> OrdinationSpec:
    validate_choice("method", encoded["method"], METHODS)
    validate_choice("transform", encoded["transform"], [None, *TRANSFORMATIONS])
    validate_choice("distance", encoded["distance"], INDICES)
    return OrdinationSpec(
        method=encoded["method"],
        rarefaction_depth=_decode_count(encoded.get("rarefaction_depth")),
        min_sites=int(encoded["min_sites"]),
        transform=encoded["transform"],
        distance=encoded["distance"],
        step_across=bool(encoded["step_across"]),
        sqrt_distances=bool(encoded.get("sqrt_distances")),
        pseudocount=None if encoded["pseudocount"] is None else float(encoded["pseudocount"]),
        terms=decode_value(encoded["terms"]),
        options=_decode_options(encoded["options"]),
    )


def _encode_options(options: Options) -> JsonObject:
    return {name: encode_value(value) for name, value in options.items()}


def _decode_options(encoded: JsonObject) -> dict[str, Any]:
    """Decode keyword arguments. Their names are written into exported code, so they must be identifiers."""
    if not all(name.isidentifier() for name in encoded):
        raise ValueError(f"Invalid option names: {list(encoded)}.")
    return {name: decode_value(value) for name, value in encoded.items()}
