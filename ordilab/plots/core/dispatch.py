"""Find the scenes of a result. A result's plot module is imported when it is first needed."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping
from functools import singledispatch
from importlib import import_module
from typing import Any

from ..._utils.formatting import format_labels
from ...exceptions import Cause, DataError

# For each result class, the module in ordilab.plots that registers its function with build_scenes.
PLOT_MODULES = {
    "ANOSIM": "anosim",
    "Audit": "audit",
    "CA": "ca",
    "CCAIterates": "cca_iteration",
    "ClusterTree": "classification.tree",
    "Constrained": "constrained",
    "CrossValidation": "fclust",
    "DCA": "dca",
    "Dimensions": "nmds_dimensions",
    "Dispersion": "dispersion",
    "Distances": "distances",
    "EnvFit": "envfit",
    "FunctionalTree": "fclust",
    "GroupCounts": "classification.group_counts",
    "HeatMap": "classification.heat_map",
    "IndVal": "indval",
    "Influence": "influence",
    "KMeans": "classification.partition",
    "MRPP": "mrpp",
    "Mantel": "mantel",
    "MantelCorrelogram": "mantel_correlogram",
    "Medoids": "classification.partition",
    "MoranEigenvectors": "dbmem",
    "NMDS": "nmds",
    "Ordination": "ordination",
    "PCA": "pca",
    "PCoA": "pcoa",
    "PRC": "prc",
    "Partition": "varpart",
    "Permanova": "permanova",
    "PermutationTest": "permutation",
    "Procrustes": "procrustes",
    "Protest": "protest",
    "ReciprocalAveraging": "reciprocal_averaging",
    "Recovery": "recovery",
    "Robustness": "robustness",
    "SIMPER": "simper",
    "Score": "fclust",
    "Selection": "step",
    "Silhouette": "classification.silhouette",
    "Step": "step",
    "Surface": "surface",
}
_PERMUTATION_OPTIONS = ("term", "shuffled", "showing")


@singledispatch
def build_scenes(result: object, **options: Any) -> Any:
    """Return one scene, a row of scenes, or rows of scenes. Each plot module registers its result class."""
    raise DataError(
        f"ol.plot draws the results of ordilab's methods, not a {type(result).__name__}. "
        "Analyse the data first, as in ol.plot(ol.pca(species)).",
        Cause.WRONG_TYPE,
        argument="result",
    )


def get_scenes(result: object, **options: Any) -> Any:
    """Return the scenes that ``ol.plot`` draws for ``result``.

    For any permutation test, ``term``, ``shuffled`` or ``showing`` selects its null distribution instead.
    """
    import_registered_module(type(result), "ordilab.plots", PLOT_MODULES)
    builder = build_scenes.dispatch(type(result))
    test_type = next((base for base in type(result).__mro__ if base.__name__ == "PermutationTest"), None)
    _validate_options(result, builder, options, _PERMUTATION_OPTIONS if test_type else ())
    if test_type is not None:
        import_registered_module(test_type, "ordilab.plots", PLOT_MODULES)
        if (permutation_builder := build_scenes.dispatch(test_type)) is not builder:
            view = {name: options.pop(name, None) for name in _PERMUTATION_OPTIONS}
            if any(value is not None for value in view.values()):
                return permutation_builder(result, **view)
    return builder(result, **options)


def _validate_options(
    result: object, builder: Callable[..., object], options: Iterable[str], shared_names: Iterable[str]
) -> None:
    _, *parameters = inspect.signature(builder, annotation_format=Format.STRING).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    names = list(dict.fromkeys([*(parameter.name for parameter in parameters), *shared_names]))
    if unknown := [name for name in options if name not in names]:
        available = format_labels(names, max_count=30) if names else "none"
        raise DataError(
            f"The plot of a {type(result).__name__} has no {format_labels(unknown, 'option')}. "
            f"It has {available}.",
            Cause.INVALID_ARGUMENT,
            labels=unknown,
        )


def import_registered_module(result_type: type, package: str, modules: Mapping[str, str]) -> None:
    """Import the module that ``modules`` lists for ``result_type``, or for its nearest base class."""
    for base in result_type.__mro__:
        if base.__name__ in modules:
            import_module(f"{package}.{modules[base.__name__]}")
            return
