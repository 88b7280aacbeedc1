"""The actions that edit the workbench's project: loading, repairs, derived variables, undo and saving."""

import os
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import traitlets

from ..._utils.arguments import validate_choice, validate_integer
from ..._utils.formatting import format_count
from ...data.transform import TRANSFORMATIONS
from ...exceptions import Cause, DataError
from ...io.readers import File, Source, load_file
from ...pipeline.clustering import CLUSTERING_METHODS, ClusteringSpec, Clusters
from ...pipeline.dataset import Dataset, Repair, RepairKind
from ...pipeline.derived import get_clusters
from ...pipeline.history import Edit, revert_edit
from ...pipeline.project import Project
from ...pipeline.project_file import parse_project, read_project, write_project
from ...pipeline.sources import (
    TEACHING_SETS,
    FileRead,
    Origin,
    TableKind,
    attempt_read,
    create_file_source,
    load_teaching_set,
)
from ..core.settings import Settings
from .state import ProjectSettings, build_project, flatten_project

_TABLE_KINDS = ("species", "distances", "env")


def choose_first_step(project: Project) -> str:
    """Return 'files' without data, 'audit' if it has a serious finding, and otherwise 'method'."""
    if project.dataset is None:
        return "files"
    return "audit" if any(finding.serious for finding in project.dataset.findings) else "method"


class ProjectEditor[Output, Details](ProjectSettings[Output, Details]):
    """The methods behind the workbench's buttons. Their errors appear in its panel."""

    _history = traitlets.Tuple()  # of Edit, oldest first
    _pending_reads = traitlets.Tuple()
    _saved_project = traitlets.Instance(Project, allow_none=True)

    @property
    def project(self) -> Project:
        """The tables as read, their repairs and all settings, as an immutable value."""
        return build_project(Settings(self.get_settings()))

    @property
    def data(self) -> Dataset:
        """The tables after their repairs, as ``.species`` (or ``.distances``) and ``.env``."""
        return self.project.require_dataset()

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether the project differs from the one that was last saved or opened."""
        project = self.project
        return bool(project.sources) and project != self._saved_project

    @property
    def pending_reads(self) -> tuple[FileRead, ...]:
        """The files that need an answer, or that could not be read."""
        return self._pending_reads

    @property
    def last_edit(self) -> Edit | None:
        """The action that ``undo`` reverts. After reopening: the derived variables, then the repairs."""
        if self._history:
            return self._history[-1]
        project = self.project
        if project.dataset is not None and project.dataset.base is not None:
            return Edit(
                "Added the derived variables.", replace(project, dataset=project.dataset.base), project
            )
        if project.dataset is None or project.dataset.previous is None:
            return None
        before = replace(project, dataset=project.dataset.previous)
        return Edit(project.dataset.repairs[-1].description, before, project)

    # Step 1: the files

    def load(self, part: TableKind, source: Source, **options: object) -> None:
        """Read ``"species"``, ``"distances"`` or ``"env"`` from a path or an upload.

        ``options`` are those of the reader. The tables change only once the file has been read.
        """
        validate_choice("part", part, _TABLE_KINDS)

        def read() -> None:
            file = load_file(source)
            path = os.fspath(source) if isinstance(source, str | os.PathLike) else file.name
            loaded = self._tables.env if part == "env" else self._tables.community
            if loaded is not None and loaded.read is not None and loaded.read.file == file and not options:
                self.discard_pending_read(part)
            else:
                self._accept_read(attempt_read(part, file, path, options))

        self.run_action(read)

    def read_again(self, part: TableKind, **options: object) -> None:
        """Read that file with these options as well. ``None`` leaves an option to the reader again."""
        validate_choice("part", part, _TABLE_KINDS)

        def read() -> None:
            if (last := self.get_read(part)) is None:
                raise DataError(
                    "The workbench does not hold that table's file. Upload it again.", Cause.FILE_NOT_FOUND
                )
            kept = last.options if last.kind == part else {}
            self._accept_read(attempt_read(part, last.file, last.path, {**kept, **options}))

        self.run_action(read)

    def read_env_from_species_file(self) -> None:
        """Read the environment from the file of the species, such as another sheet of a workbook."""
        if (last := self.get_read("species")) is not None:
            self.run_action(lambda: self._accept_read(attempt_read("env", last.file, last.path, {})))

    def get_read(self, part: TableKind) -> FileRead | None:
        """Return the latest attempt to read the environment, or the species or distances."""
        for read in self._pending_reads:
            if (read.kind == "env") == (part == "env"):
                return cast("FileRead", read)
        source = self._tables.env if part == "env" else self._tables.community
        return None if source is None else source.read

    def discard_pending_read(self, part: TableKind) -> None:
        """Forget a file that could not be read."""
        self._pending_reads = tuple(
            read for read in self._pending_reads if (read.kind == "env") != (part == "env")
        )

    def remove_env(self) -> None:
        """Continue without the environment table."""
        self.edit_project(Project.remove_env, "Removed the environment table.")

    # Step 2: the repairs

    def fix(self, name: str) -> None:
        """Apply one of the audit's fixes. A transformation is not applied to the data, but set for step 3."""
        if name in TRANSFORMATIONS:
            description = f"Chose the transformation {TRANSFORMATIONS[name].name}."
            self.edit_project(lambda project: project.set_ordination(transform=name), description)
        else:
            self._repair(Repair(RepairKind.AUDIT_FIX, name))

    def rarefy(self, depth: int) -> None:
        """Set ``rarefaction_depth`` for step 3, as one step for ``undo``. The tables stay as they are."""
        self.edit_project(
            lambda project: project.set_ordination(rarefaction_depth=depth), f"Chose to rarefy to {depth:,}."
        )

    def drop_sites(self, sites: Iterable[Hashable]) -> None:
        """Drop ``sites`` from both tables."""
        self._repair(Repair(RepairKind.DROP_SITES, (sites,) if isinstance(sites, str) else tuple(sites)))

    def as_factor(self, variable: Hashable) -> None:
        """Treat a column of numbers or dates, such as block codes, as classes."""
        self._repair(Repair(RepairKind.TO_FACTOR, variable))

    def as_number(self, variable: Hashable) -> None:
        """Treat a column of numbers held as text as measurements. Other text becomes missing."""
        self._repair(Repair(RepairKind.TO_NUMBER, variable))

    def undo(self) -> None:
        """Revert the last repair or change of tables, with every setting that it changed."""

        def revert() -> None:
            if (edit := self.last_edit) is not None:
                self._history = self._history[:-1]
                self._apply_project(revert_edit(self.project, edit))

        self.run_action(revert)

    def edit_project(self, change: Callable[[Project], Project], description: str = "") -> None:
        """Replace the project by ``change(project)``, as one step for ``undo``."""

        self.run_action(lambda: self._record_edit(change(self.project), description))

    def edit_project_in_task(self, change: Callable[[Project], Project], description: str) -> None:
        """Like ``edit_project``, for a slow ``change``. From a control, it runs with a Stop button."""
        project = self.project
        self.run_task(lambda: change(project), lambda after: self._record_edit(after, description))

    def _record_edit(self, after: Project, description: str) -> None:
        before = self.project
        is_repair = (
            before.dataset is not None
            and after.dataset is not None
            and after.dataset.previous is before.dataset.underived
        )
        text = after.require_dataset().repairs[-1].description if is_repair else description
        self._history = (*self._history, Edit(text, before, after))
        self._apply_project(after)

    # Step 3: the comparison

    def pin(self) -> None:
        """Keep this analysis on the left, while the menus choose another on the right."""

        def keep() -> None:
            project = self.project
            project.require_dataset()
            self._apply_project(replace(project, pinned=project.analysis))

        self.run_action(keep)

    def unpin(self) -> None:
        """Return to one map."""
        if self._pinned is not None:
            self.edit_project(lambda project: replace(project, pinned=None), "Closed the left map.")

    # Step 4: the derived variables

    @property
    def clusters(self) -> Clusters | None:
        """The ``groups``, ``counts``, ``silhouette``, ``indicators`` and ``constancy`` of a clustering."""
        return get_clusters(self._tables.dataset)

    def cluster_sites(self, method: str = "average", group_count: int | None = None) -> None:
        """Cluster the data as step 3 now prepares them, and add the groups as the variable ``cluster``.

        ``method`` is a linkage of ``ol.cluster_sites``, ``"kmeans"`` or ``"pam"``. By default,
        ``group_count`` is the number from 2 to 10 with the highest mean silhouette width.
        """
        validate_choice("method", method, CLUSTERING_METHODS)
        if group_count is not None:
            validate_integer("group_count", group_count, minimum=2)

        def add(project: Project) -> Project:
            assert project.analysis is not None
            return project.set_derived(
                clustering=ClusteringSpec(method, group_count, project.analysis.ordination)
            )

        self.edit_project_in_task(add, f"Clustered the sites: {CLUSTERING_METHODS[method].name}.")

    def remove_clusters(self) -> None:
        """Remove the clusters, and every setting that uses them."""
        self.edit_project(lambda project: project.set_derived(clustering=None), "Removed the clusters.")

    def add_eigenvectors(self) -> None:
        """Add the spatial eigenvectors (dbMEM) of ``coordinates`` as the variables ``MEM1``, ``MEM2``, ..."""

        def add(project: Project) -> Project:
            if not (coordinates := project.inference.coordinates):
                raise DataError(
                    "Choose the coordinates first.", Cause.INVALID_ARGUMENT, argument="coordinates"
                )
            return project.set_derived(coordinates=coordinates)

        self.edit_project_in_task(add, "Added the spatial eigenvectors.")

    def remove_eigenvectors(self) -> None:
        """Remove the spatial eigenvectors, and every setting that uses them."""
        self.edit_project(
            lambda project: project.set_derived(coordinates=()), "Removed the spatial eigenvectors."
        )

    # The project file

    def save_project(self, path: str | os.PathLike[str]) -> Path:
        """Write the project to ``path``, which must be new or hold a project. Errors are raised."""
        project = self.project
        written = write_project(project, path)
        self._saved_project = project
        return written

    def open_project(self, source: str | os.PathLike[str] | File) -> None:
        """Replace the tables and settings by those of a project file. Errors are raised."""
        if isinstance(source, File):
            opened, name = parse_project(source.content, source.name), source.name
        else:
            opened, name = read_project(source), Path(source).name
        with self.batch_changes():
            if (before := self.project).sources:
                self._history = (*self._history, Edit(f"Opened '{name}'.", before, opened))
            self._pending_reads = ()
            self.configure(**flatten_project(opened), step=choose_first_step(opened))
            self._saved_project = self.project

    def _repair(self, repair: Repair) -> None:
        self.edit_project(lambda project: project.apply_repair(repair))

    def _apply_project(self, project: Project) -> None:
        current = flatten_project(self.project)
        changes: dict[str, Any] = {
            name: value for name, value in flatten_project(project).items() if value != current[name]
        }
        self.configure(**changes)

    def _accept_read(self, read: FileRead) -> None:
        self.discard_pending_read(read.kind)
        if read.outcome.error is not None:
            self._pending_reads = (*self._pending_reads, read)
            return
        before = self.project
        after = before.replace_source(create_file_source(read))
        description = f"Read '{read.file.name}'."
        repair_counts = [len(p.dataset.repairs) if p.dataset else 0 for p in (before, after)]
        if lost_count := repair_counts[0] - repair_counts[1]:
            description += f" That cleared {format_count(lost_count, 'repair')}."
        self.edit_project(lambda _: after, description)

    @traitlets.observe("teaching_set")
    def _load_teaching_set(self, change: traitlets.Bunch) -> None:
        if change.new in (None, flatten_project(self.project)["teaching_set"]):
            return
        has_own_tables = any(source.origin is not Origin.TEACHING_SET for source in self.project.sources)
        verb = "Replaced your tables with" if has_own_tables else "Loaded"
        self.edit_project(
            lambda project: project.set_sources(*load_teaching_set(change.new)),
            f"{verb} the teaching set '{TEACHING_SETS[change.new][0]}'.",
        )
