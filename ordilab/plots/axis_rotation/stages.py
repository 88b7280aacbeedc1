"""The eight stages of the 3D view: what each shows, its default camera, and its caption."""

from math import copysign, dist
from typing import Literal, NamedTuple

import numpy as np

from ...methods.ordination.axis_rotation import build_frame
from .cloud import Cloud, Pose, Preparation

type StageName = Literal["raw", "centred", "scaled", "axis 1", "axis 2", "axis 3", "turned", "dropped"]
type Viewpoint = Literal["cloud", "disc", "turned", "map"]
type CameraAngles = tuple[float, float]  # azimuth and elevation, in degrees


class Stage(NamedTuple):
    """``axis_count`` new axes are visible. Stages with the same ``viewpoint`` share their camera."""

    name: StageName
    label: str
    viewpoint: Viewpoint
    preparation: Preparation | None = None  # None means the preparation that the PCA used
    axis_count: int = 0
    is_rotated: bool = False
    is_flattened: bool = False

    def get_pose(self, cloud: Cloud) -> Pose:
        return cloud.pose if self.preparation is None else cloud.poses[self.preparation]


STAGES: dict[StageName, Stage] = {
    stage.name: stage
    for stage in (
        Stage("raw", "Raw", "cloud", Preparation.RAW),
        Stage("centred", "Centre", "cloud", Preparation.CENTRED),
        Stage("scaled", "Scale", "cloud", Preparation.SCALED),
        Stage("axis 1", "Axis 1", "cloud", axis_count=1),
        Stage("axis 2", "Axis 2", "disc", axis_count=2),
        Stage("axis 3", "Axis 3", "disc", axis_count=3),
        Stage("turned", "Turn", "turned", axis_count=3, is_rotated=True),
        Stage("dropped", "Drop", "map", axis_count=3, is_rotated=True, is_flattened=True),
    )
}


def compute_camera_basis(azimuth: float, elevation: float) -> np.ndarray:
    """Return the camera's right, up and backward directions as rows."""
    return build_frame(azimuth - 90, elevation, 0)[[1, 2, 0]]


def choose_default_views(cloud: Cloud) -> dict[Viewpoint, CameraAngles]:
    """Return each viewpoint's camera: the cloud from its side, and the disc from near its normal."""

    def compute_alignments(view: CameraAngles) -> np.ndarray:
        """Return the absolute cosine between each principal axis and the line of sight."""
        return np.abs(cloud.frame.axes @ compute_camera_basis(*view)[2])

    # PC1 is easiest to aim at when it is parallel to the screen. Axis 1 starts along x, so views that
    # foreshorten x are penalized.
    penalties = {(azimuth, 20): 0.006 * abs(azimuth) for azimuth in (-25, 25, -42, 42, -60, 60)}
    side = min(penalties, key=lambda view: compute_alignments(view)[0] + penalties[view])
    candidates = [
        (side[0] + step, elevation) for step in range(-120, 121, 10) for elevation in range(10, 70, 10)
    ]
    disc = min(
        candidates,
        key=lambda view: dist(compute_alignments(view), (0.8, 0.42, 0.42)) + 0.002 * dist(view, side),
    )
    return {"cloud": side, "disc": disc, "turned": (copysign(22, side[0]), 28), "map": (0, 90)}


def get_axis_names(cloud: Cloud, stage: Stage) -> list[str]:
    """Return the names of the three axes that ``stage`` describes."""
    if not stage.axis_count:
        return [str(name) for name in cloud.table.columns]
    return [f"PC{number}" if stage.is_rotated else f"Axis {number}" for number in (1, 2, 3)]


def format_axis_titles(cloud: Cloud) -> list[str]:
    """Return each principal component's name with its percentage of the variance."""
    return [f"PC{number} ({proportion:.1%})" for number, proportion in enumerate(cloud.frame.proportions, 1)]


def get_matrix_title(stage: Stage) -> str:
    """Return the heading of the association matrix at ``stage``."""
    if stage.axis_count:
        return "Covariances of the new axes"
    return "Correlation matrix" if stage.preparation is Preparation.SCALED else "Covariance matrix"


def describe_stage(cloud: Cloud, stage: Stage) -> str:
    """Return the caption of ``stage``, in terms of the data."""
    x, y, z = cloud.table.columns
    proportions = cloud.frame.proportions
    first, second, third = (f"{proportion:.1%}" for proportion in proportions)
    means = ", ".join(f"{mean:z.4g}" for mean in cloud.frame.means)
    duplicates_note = " Identical sites share a larger ball." if cloud.marker_scales.max() > 1 else ""
    captions: dict[StageName, str] = {
        "raw": f"Each of the {len(cloud.table):,} sites is a ball, placed by its {x}, {y} and {z}."
        + duplicates_note,
        "centred": f"Subtracting each variable's mean ({means}) moves the cloud's centroid to the origin. "
        "Its shape has not changed.",
        "scaled": "Dividing each variable by its standard deviation gives each a variance of 1. "
        "This is the one step that changes the cloud's shape.",
        "axis 1": "Each site is projected at a right angle onto axis 1; the thin line is its residual.",
        "axis 2": f"Axis 1 is fixed at its best ({first}), and the sites are projected along it onto the "
        "disc at right angles to it. The remaining variance is what axis 1 missed.",
        "axis 3": "One direction is left at right angles to both. Axis 3 takes the rest of the variance: "
        f"{third}, after {first} and {second}.",
        "turned": "The cloud has rotated until the new axes, the principal components, lie where the old "
        "ones did. No distance between two sites has changed.",
        "dropped": f"Without PC3 the sites lie in a plane, which keeps {proportions[:2].sum():.1%} of the "
        f"variance. The arrows are the projections of the old axes: they show which way {x}, {y} and {z} "
        "increase.",
    }
    return captions[stage.name]


def get_instruction(cloud: Cloud, stage: Stage) -> str:
    """Return what to do or to notice in the widget at ``stage``."""
    instructions: dict[StageName, str] = {
        "raw": "Drag to look from every side: which way is the cloud longest? The matrix has variances on "
        "its diagonal; the covariances off it say how two variables rise and fall together.",
        "centred": "Nor has any number in the matrix. Every new axis will pass through the centroid.",
        "scaled": "It is optional. This analysis is of correlations, so the next steps keep it."
        if cloud.frame.fit.scale
        else "It is optional. This analysis is of covariances, so the next steps undo it.",
        "axis 1": "Drag a ring to aim the axis, until the projections spread as widely as they can. Drag "
        "away from the centre to turn the axis parallel to the screen, and drag the background to check "
        "your aim. Watch the meter and the matrix.",
        "axis 2": "Drag a ring round the rim to find the top of the curve.",
        "axis 3": "Every covariance is now zero, and the variances on the diagonal are the eigenvalues.",
        "turned": "That is all that PCA does. Look at the shadow on the floor.",
        "dropped": "This is a PCA biplot.",
    }
    return instructions[stage.name]
