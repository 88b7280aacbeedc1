"""Procrustes analysis: the least-squares superimposition of two configurations."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from ..._utils.arguments import validate_integer
from ..._utils.codegen import Call
from ..._utils.formatting import format_number
from ..._utils.summary import Summary
from ...data.alignment import align_sites
from ...data.conversion import LabelledDistanceMatrix, Table
from ...data.distances import Distances
from ...data.result import Result
from ...data.validation import reject_distance_matrix, to_numeric_table
from ...exceptions import Cause, DataError
from .base import EigenOrdination, Ordination


def procrustes(
    target: Ordination | Table,
    moving: Ordination | Table,
    scale: bool = True,
    symmetric: bool = False,
    k: int | None = None,
) -> Procrustes:
    """Translate, rotate, reflect and scale ``moving`` to fit ``target`` by least squares.

    Parameters
    ----------
    target, moving : Ordination, DataFrame or array
        Two configurations of the same sites, which are joined by label. An ordination gives its site scores
        in scaling 1. The configuration with fewer axes is padded with zeros.
    scale : bool, default True
        Whether ``moving`` may be scaled.
    symmetric : bool, default False
        Whether to scale both configurations to a sum of squares of 1 first, so that the residual sum of
        squares does not depend on their order.
    k : int, optional
        The number of leading axes to use. By default tables and NMDS give all their axes, and
        eigenanalyses their first two.

    Returns
    -------
    Procrustes
        The ``fitted`` configuration, with its ``residuals``, ``rmse`` and ``correlation``.

    Raises
    ------
    DataError
        If an input holds distances, the site labels differ, or all sites of a configuration coincide.

    See Also
    --------
    protest : A permutation test of the Procrustes correlation.

    Notes
    -----
    Let X and Y be ``target`` and ``moving``, centred, and let Y'X = U S V' be a singular value decomposition.
    The sum of squares of X - c Y R is minimized by::

        R = U V'        c = trace(S) / trace(Y'Y)

    The correlation is trace(S) / sqrt(trace(X'X) trace(Y'Y)). The R counterpart is vegan's
    ``procrustes(target, moving)``.

    References
    ----------
    Schönemann, P. H. (1966). A generalized solution of the orthogonal Procrustes problem. Psychometrika 31,
    1-10.

    Examples
    --------
    >>> triangle = np.array([[0, 0], [2, 0], [0, 1]])
    >>> fit = ol.procrustes(triangle, 2 * triangle[:, ::-1] + 5)
    >>> round(fit.rmse, 6), round(fit.scale, 6), fit.reflected
    (0.0, 0.5, True)
    """
    # 1. Join the configurations by site label.
    target_table = to_coordinates(target, k, "The target")
    sites = target_table.index
    moving_table = _align_moving(sites, to_coordinates(moving, k, "The second map"))
    axes = max(target_table.columns, moving_table.columns, key=len)

    # 2. Translate both centroids to the origin.
    x = _centre_and_pad(target_table.to_numpy(), len(axes), "target")
    y = _centre_and_pad(moving_table.to_numpy(), len(axes), "moving")
    if symmetric:
        x, y = x / np.linalg.norm(x), y / np.linalg.norm(y)

    # 3. Find the rotation R and the scale factor c.
    rotation, singular_value_sum = find_rotation(x, y)
    scale_factor = singular_value_sum / np.sum(y**2) if scale else 1.0

    return Procrustes(
        target=pd.DataFrame(x, sites, axes),
        moving=pd.DataFrame(y, sites, axes),
        fitted=pd.DataFrame(scale_factor * y @ rotation, sites, axes),
        rotation=rotation,
        scale=float(scale_factor),
        correlation=min(1.0, float(singular_value_sum / np.linalg.norm(x) / np.linalg.norm(y))),
        scaled=scale,
        symmetric=symmetric,
    )


class Procrustes(Result):
    """The result of ``ol.procrustes``.

    Attributes
    ----------
    target, moving : DataFrame
        The two configurations, centred, and scaled to a sum of squares of 1 if ``symmetric``.
    fitted : DataFrame
        ``scale * moving @ rotation``.
    rotation : ndarray
        An orthogonal matrix, axes by axes.
    reflected : bool
        Whether ``rotation`` includes a reflection.
    scale : float
        The scale factor.
    residuals : Series
        The distance between each site's positions in ``target`` and ``fitted``.
    sum_of_squares, rmse : float
        The sum of the squared residuals, and the root of their mean.
    correlation : float
        From 0 to 1, where 1 means the same shape. It does not depend on which configuration is the target.
    scaled, symmetric : bool
        The arguments ``scale`` and ``symmetric``.

    Examples
    --------
    >>> d = ol.distance(ol.datasets.dune()[0])
    >>> len(ol.procrustes(ol.nmds(d), ol.pcoa(d)).residuals)
    20
    """

    target: pd.DataFrame
    moving: pd.DataFrame
    fitted: pd.DataFrame
    rotation: np.ndarray
    scale: float
    correlation: float
    scaled: bool
    symmetric: bool

    @property
    def residuals(self) -> pd.Series:
        """The distance between each site's positions in ``target`` and ``fitted``."""
        distances = np.linalg.norm(self.target.to_numpy() - self.fitted.to_numpy(), axis=1)
        return pd.Series(distances, self.target.index, name="residual")

    @property
    def sum_of_squares(self) -> float:
        """The sum of the squared residuals."""
        return float((self.residuals**2).sum())

    @property
    def rmse(self) -> float:
        """The root of the mean squared residual."""
        return compute_rmse(self.target.to_numpy(), self.fitted.to_numpy())

    @property
    def reflected(self) -> bool:
        """Whether ``rotation`` includes a reflection."""
        return bool(np.linalg.det(self.rotation) < 0)

    def summary(self) -> Summary:
        """Return the RMSE, the correlation and the site with the largest residual."""
        residuals = self.residuals
        lines = [f"RMSE {format_number(self.rmse)}, correlation {format_number(self.correlation)}"]
        if residuals.max() >= 5e-5:
            lines.append(f"Largest residual {format_number(residuals.max())}, at site '{residuals.idxmax()}'")
        notes = ["Both maps were first scaled to a sum of squares of 1."] if self.symmetric else []
        title = f"Procrustes fit of {len(residuals)} sites on {self.target.shape[1]} axes"
        return Summary(title, lines, {}, notes)

    def inputs(self) -> dict[str, Any]:
        """Return the configurations under the names that ``build_call`` uses, ``target`` and ``moving``."""
        return {"target": self.target, "moving": self.moving}

    def build_call(self) -> Call:
        """Return the call of ``ol.procrustes`` that reproduces this result from ``inputs()``."""
        return Call("ol.procrustes", "target", "moving", scale=self.scaled, symmetric=self.symmetric)


class PlanarTransformation(NamedTuple):
    """A reflection of the first axis, then a counterclockwise rotation in degrees, then a scaling."""

    angle: float
    reflected: bool
    scale: float

    @classmethod
    def from_fit(cls, fit: Procrustes) -> Self:
        """Return the parameters of a Procrustes fit on two axes."""
        cosine, sine = -fit.rotation[0] if fit.reflected else fit.rotation[0]
        return cls(float(np.degrees(np.arctan2(sine, cosine))), fit.reflected, fit.scale)

    def transform_points(self, points: np.ndarray) -> np.ndarray:
        """Return the transformed rows of ``points``."""
        cosine, sine = np.cos(np.radians(self.angle)), np.sin(np.radians(self.angle))
        if self.reflected:
            points = points * (-1, 1)
        return self.scale * points @ np.array([[cosine, sine], [-sine, cosine]])


def centre_columns(points: np.ndarray) -> np.ndarray:
    """Return ``points`` with each column's mean subtracted."""
    return points - points.mean(axis=0)


def compute_rmse(target: np.ndarray, fitted: np.ndarray) -> float:
    """Return the root mean squared distance between corresponding rows."""
    return float(np.sqrt(np.sum((target - fitted) ** 2) / len(target)))


def find_rotation(target: np.ndarray, moving: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the orthogonal R that best fits ``moving @ R`` to ``target``, and trace(S). Both are centred."""
    rotation, singular_value_sum = orthogonal_procrustes(moving, target, check_finite=False)
    return rotation, float(singular_value_sum)


def to_coordinates(source: Ordination | Table, k: int | None, description: str) -> pd.DataFrame:
    """Return the first ``k`` axes of an ordination or a table. ``description`` names it in errors."""
    if k is not None:
        validate_integer("k", k, minimum=1)
    if isinstance(source, Distances | LabelledDistanceMatrix):
        raise DataError(
            f"{description} holds distances, not coordinates. Ordinate them first, by PCoA or NMDS.",
            Cause.WRONG_TYPE,
            fix_code="fit = ol.pcoa(d)",
        )
    if isinstance(source, Ordination):
        if k is None and isinstance(source, EigenOrdination):
            k = 2
        return source.scores("sites", scaling=1).iloc[:, :k]
    table = to_numeric_table(source, description)
    reject_distance_matrix(table, "coordinates")
    return table if k is None else table.iloc[:, :k]


def _align_moving(sites: pd.Index, moving: pd.DataFrame) -> pd.DataFrame:
    try:
        return align_sites(sites, moving, "the second map", "the target")
    except DataError as error:
        error.fix_code = ""  # it edits a species table and its environment, and neither is an argument here
        raise


def _centre_and_pad(points: np.ndarray, axis_count: int, argument: str) -> np.ndarray:
    # The range is tested because centring identical values can leave round-off in place of zeros.
    if not np.ptp(points, axis=0).any():
        raise DataError(
            f"{argument} has zero variance: all {len(points)} sites have identical coordinates.",
            Cause.ZERO_VARIANCE,
            argument=argument,
        )
    return np.hstack([centre_columns(points), np.zeros((len(points), axis_count - points.shape[1]))])
