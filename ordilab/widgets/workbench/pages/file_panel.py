"""One input file: its upload button, the reader's question, a preview, and menus that overrule the reader."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from ...._utils.formatting import escape_html, format_count, format_labels
from ....data.distances import Distances
from ....data.provenance import get_notes
from ....data.variables import VariableType, classify_variable
from ....exceptions import Cause
from ....io.readers import COVER_SCALES, ENCODINGS, MAX_FILE_BYTES, SEPARATORS, ChoiceNeeded
from ....pipeline.sources import TEACHING_SETS, FileRead, Origin, Source, TableKind
from ...core import lazy
from ...core.inputs import create_button
from ...core.layout import create_column, create_row, set_class, set_visible
from ...core.text import TextLabel
from ..session import Session
from ..transfer import FileUploader
from .base import Picker, create_label, replace_children
from .header import report_error

_TITLES = {"species": "Species", "distances": "Distances", "env": "Environment"}
_COMMUNITY_HELP = (
    "Abundances of species at sites: CSV or other delimited text, Excel, PC-ORD, CANOCO, JUICE, QIIME or "
    "mothur. Species may be in rows or columns, or one record a row. A distance matrix works too."
)
_ENV_HELP = (
    "Optional: what was measured or done at each site, under the same site labels. "
    "It gives colours, arrows and tests."
)
_OPTION_LABELS = {
    "sheet": "Sheet",
    "sites": "Sites in",
    "label_column": "Labels",
    "species_column": "Species",
    "value_column": "Amounts",
    "values": "Numbers are",
    "drop": "Not a species",
    "cover_scale": "Cover scale",
    "header_row": "Header row",
    "separator": "Separator",
    "decimal": "Decimal",
    "encoding": "Encoding",
}
_TYPE_HEADINGS = {
    VariableType.FACTOR: "Factors",
    VariableType.DATE: "Dates",
    VariableType.NUMERIC_TEXT: "Numbers held as text",
}
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _MAX_CELL_LENGTH, _MAX_MENU_COLUMNS = 6, 12, 24, 200


class FilePanel(lazy.VBox):
    def __init__(self, bench: Session, is_env: bool) -> None:
        self._kind: TableKind = "env" if is_env else "species"
        self._shown: object = None
        self.uploader = FileUploader(
            lambda file: bench.load("env" if is_env else "species", file),
            lambda error: report_error(bench, error),
            max_bytes=MAX_FILE_BYTES,
            label="Upload",
            title="Upload the environment table" if is_env else "Upload a species table or a distance matrix",
            primary=True,
        )
        self._title, self._notes = TextLabel(), TextLabel()
        self._same_file = create_button(bench, "Same file", bench.read_env_from_species_file)
        self._remove = create_button(bench, "Remove", bench.remove_env, icon="times")
        self._question = create_column().add_class("ol-question")
        self._preview = lazy.HTML().add_class("ol-preview")
        self.kind_menu = Picker("Holds", bench.read_again)
        self.menus = {
            option: Picker(label, partial(self._set_option, bench, option))
            for option, label in _OPTION_LABELS.items()
        }
        self._reset = create_button(bench, "Reset my choices", lambda: self._reset_options(bench))
        self._options = create_row(self.kind_menu, *self.menus.values(), self._reset).add_class("ol-options")
        top = create_row(self._title, self._same_file, self._remove, self.uploader).add_class("ol-file-top")
        children = [top, self._question, self._preview, self._notes, self._options]
        super().__init__(children, _dom_classes=["ol-column", "ol-file-panel"])

    def render(self, bench: Session) -> None:
        is_env, project = self._kind == "env", bench.project
        source, read = project.env if is_env else project.community, bench.get_read(self._kind)
        other = bench.get_read("species")
        has_env = other is not None and (len(other.outcome.sheets) > 1 or other.outcome.format == "JUICE")
        set_visible(self._same_file, is_env and has_env and source is None)
        set_visible(self._remove, is_env and source is not None)
        if self._shown == (source, read):
            return
        self._shown, latest = (source, read), read or source
        self._kind = latest.kind if latest is not None else "env" if is_env else "species"
        is_pending = read is not None and read.outcome.error is not None
        name = read.file.name if read is not None else "" if source is None else _get_display_name(source)
        self._title.set_text(name, lead=_TITLES[self._kind])
        replace_children(
            self._question, self._create_question(bench, read, source) if read and is_pending else []
        )
        set_visible(self._question, is_pending)
        set_class(self, "ol-pending", is_pending)
        if read is not None and is_pending:
            rows = read.outcome.first_rows[:_PREVIEW_ROWS]
            self._notes.set_text("The top of the file, as it stands." if rows else "")
            self._preview.value = _format_rows([[], *([number, *row] for number, row in enumerate(rows, 1))])
        elif source is not None:
            self._show_table(source)
        else:
            self._notes.set_text(_ENV_HELP if is_env else _COMMUNITY_HELP)
            self._preview.value = ""
        set_visible(self._options, read is not None)
        if read is not None:
            self._show_options(read)

    def _set_option(self, bench: Session, option: str, value: Any) -> None:
        bench.read_again(self._kind, **{option: list(value) if isinstance(value, tuple) else value})

    def _reset_options(self, bench: Session) -> None:
        if (read := bench.get_read(self._kind)) is not None:
            bench.read_again(self._kind, **dict.fromkeys(read.options))

    def _create_question(
        self, bench: Session, read: FileRead, source: Source | None
    ) -> list[ipywidgets.Widget]:
        error = read.outcome.error
        assert error is not None
        text = error.question if isinstance(error, ChoiceNeeded) else error.message
        choices = []
        if isinstance(error, ChoiceNeeded):
            choices = [
                (c.label, c.preview, partial(bench.read_again, read.kind, **c.arguments))
                for c in error.choices
            ]
        elif error.cause is Cause.WRONG_TYPE and read.kind == "species":
            text = "This file holds a distance matrix, not a table of species."
            choices = [("Read it as distances", "", partial(bench.read_again, "distances"))]
        rows = [
            create_row(create_button(bench, label, action, primary=index == 0), create_label(preview))
            for index, (label, preview, action) in enumerate(choices)
        ]
        kept = "" if source is None else "The earlier table stays loaded as it was."
        cancel = create_button(bench, "Cancel", partial(bench.discard_pending_read, read.kind))
        return [create_label(text[:1].upper() + text[1:]), *rows, create_row(cancel, create_label(kept))]

    def _show_table(self, source: Source) -> None:
        if isinstance(source.table, Distances):
            table, notes = source.table.to_frame(), list(source.table.notes)
            size = f"Distances between {format_count(len(table), 'site')}."
        else:
            table, notes = source.table, list(get_notes(source.table))
            noun = "variable" if source.kind == "env" else "species"
            size = f"{format_count(len(table), 'site')}, {format_count(table.shape[1], noun)}."
        if source.kind == "env":
            types = [classify_variable(column) for _, column in table.items()]
            for variable_type, heading in _TYPE_HEADINGS.items():
                if len(names := table.columns[[found is variable_type for found in types]]):
                    notes.append(f"{heading}: {format_labels(names)}.")
        warnings = [] if source.read is None else source.read.outcome.warnings
        self._notes.set_text(
            " ".join(n for n in notes if n not in warnings), lead=" ".join([size, *warnings])
        )
        corner = table.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
        self._preview.value = _format_rows([["", *corner.columns], *corner.itertuples()])

    def _show_options(self, read: FileRead) -> None:
        self.kind_menu.show({"species": "species", "distances": "distances"}, read.kind)
        set_visible(self.kind_menu, read.kind != "env")
        set_visible(self._reset, bool(read.options))
        in_force = {**read.outcome.settings, **read.options}
        for option, choices in _list_option_choices(read).items():
            current = in_force.get(option)
            if isinstance(current, dict):
                current = "custom"
            elif isinstance(current, list):
                current = tuple(current)
            if option == "label_column" and current == "":
                choices = {"": "first column"} | choices
            elif current not in choices:
                text = " + ".join(current) if isinstance(current, tuple) else str(current or "?")
                choices = {current: text} | choices
            self.menus[option].show(choices, current)
            applies = option in in_force or (option == "cover_scale" and read.kind == "species")
            set_visible(self.menus[option], applies and len(choices) > 1)


def _get_display_name(source: Source) -> str:
    match source.origin:
        case Origin.FILE:
            return Path(source.location).name
        case Origin.TEACHING_SET:
            return TEACHING_SETS[source.location][0]
        case Origin.NOTEBOOK:
            return "the notebook's table"


def _list_option_choices(read: FileRead) -> dict[str, dict[Any, str]]:
    columns: dict[Any, str] = {
        name: name or "first column" for name in read.outcome.columns[:_MAX_MENU_COLUMNS]
    }
    return {
        "values": {"distances": "distances", "similarities": "similarities"},
        "drop": _list_drop_choices(read),
        "sheet": {name: name for name in read.outcome.sheets},
        "sites": {"rows": "rows", "columns": "columns"},
        "label_column": columns | {False: "none"},
        "species_column": columns,
        "value_column": columns | {False: "none"},
        "cover_scale": {None: "none"} | {name: name for name in COVER_SCALES},
        "header_row": {0: "none"} | {row: str(row) for row in range(1, 21)},
        "separator": dict(SEPARATORS),
        "decimal": {".": "point", ",": "comma"},
        "encoding": {name: name for name in ENCODINGS},
    }


def _list_drop_choices(read: FileRead) -> dict[Any, str]:
    """Return the values of ``drop`` that leave out one more species. Site data stand at a table's edges."""
    table = read.outcome.table
    dropped: tuple[str, ...] = tuple(read.outcome.settings.get("drop", ()))  # type: ignore[arg-type]
    names = table.columns.tolist() if isinstance(table, pd.DataFrame) else []
    edge_count = _MAX_MENU_COLUMNS // 2
    current = {(): "none"} | ({dropped: " + ".join(dropped)} if dropped else {})
    return current | {(*dropped, name): name for name in (*names[:edge_count], *names[-edge_count:])}


def _format_rows(rows: Sequence[Sequence[Any]]) -> str:
    """Return an HTML table whose first row and first column are headings."""

    def format_cell(value: Any, tag: str) -> str:
        text = "" if pd.isna(value) else f"{value:.7g}" if isinstance(value, float) else str(value)
        text = text.removesuffix(" 00:00:00")
        if len(text) > _MAX_CELL_LENGTH:
            text = text[: _MAX_CELL_LENGTH - 1] + "…"
        return f"<{tag}>{escape_html(text)}</{tag}>"

    head = "".join(format_cell(value, "th") for value in rows[0])
    body = "".join(
        f"<tr>{format_cell(row[0], 'th')}{''.join(format_cell(value, 'td') for value in row[1:])}</tr>"
        for row in rows[1:]
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
