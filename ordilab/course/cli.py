"""The ``ordilab`` command."""

import argparse
import io
import sys
from collections.abc import Callable
from pathlib import Path

from ..exceptions import Cause, DataError


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["open", *arguments]
    parser = _build_parser()
    options, server_arguments = parser.parse_known_args(arguments)
    if server_arguments and options.run not in (_run_open, _run_demo):
        parser.error(f"unrecognized arguments: {' '.join(server_arguments)}")
    options.server_arguments = server_arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output has the locale's encoding, which may lack a letter of a file name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options.run(options)
    except (DataError, OSError) as error:
        sys.exit(f"ordilab: {error}")


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ordilab", description="Learn ordination. Without a command, ordilab opens the labs."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(
        name: str, run: Callable[[argparse.Namespace], None], description: str
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=description, description=description, allow_abbrev=False)
        command.set_defaults(run=run)
        return command

    command = add_command(
        "open", _run_open, "copy the labs and open JupyterLab, which gets any other arguments"
    )
    command.add_argument(
        "--folder", dest="directory", type=Path, default=Path("ordilab-labs"), help="default: %(default)s"
    )

    command = add_command("labs", _run_labs, "copy the labs, without overwriting any")
    command.add_argument("directory", type=Path, metavar="DIR")
    command.add_argument("--without-solutions", action="store_true", help="make the students' copy")

    command = add_command(
        "grade", _run_grade, "grade the notebooks in a directory; this runs the students' code"
    )
    command.add_argument("directory", type=Path, metavar="DIR")
    command.add_argument("--output", type=Path, metavar="CSV", help="a new file; default: DIR/marks.csv")
    command.add_argument(
        "--seconds", type=float, default=180, help="timeout for each notebook; default: %(default)s"
    )
    command.add_argument("--checks", type=Path, metavar="PY", help="a module with exercises of your own")

    add_command(
        "demo", _run_demo, "serve the main widgets without code, with Voila, which gets any other arguments"
    )

    command = add_command(
        "refresh", _run_refresh, "run notebooks, and save them with pictures in place of widgets"
    )
    command.add_argument("notebooks", type=Path, nargs="+", metavar="NOTEBOOK")
    return parser


# Each command imports what it needs, so that --help responds at once.


def _run_open(options: argparse.Namespace) -> None:
    from .copying import copy_labs, find_labs
    from .servers import start_lab

    print(copy_labs(options.directory).describe(), flush=True)
    start_lab(options.directory, find_labs()[0].name, options.server_arguments)


def _run_labs(options: argparse.Namespace) -> None:
    from .._utils.formatting import format_labels
    from .copying import copy_labs

    report = copy_labs(options.directory, solutions=not options.without_solutions)
    print(report.describe())
    if report.with_solutions and options.without_solutions:
        names = format_labels([path.name for path in report.with_solutions])
        raise DataError(
            f"{names} in {options.directory} may hold solutions. For a students' copy, use a new directory.",
            Cause.FILE_EXISTS,
        )


def _run_grade(options: argparse.Namespace) -> None:
    from ..io.export import write_atomically, write_csv
    from .class_report import format_class_report
    from .grading import grade_notebooks, tabulate_marks

    marks_path = options.output or options.directory / "marks.csv"
    report_path = marks_path.with_name(f"{marks_path.stem}-report.html")
    for path in (marks_path, report_path):
        if path.exists():
            raise DataError(
                f"{path} exists, and may hold your own changes. Move it, or name another file with --output.",
                Cause.FILE_EXISTS,
            )
    if not marks_path.parent.is_dir():
        raise DataError(f"There is no directory {marks_path.parent}.", Cause.FILE_NOT_FOUND)
    submissions = grade_notebooks(options.directory, options.seconds, options.checks)
    marks = tabulate_marks(submissions)
    write_csv(marks_path, marks)
    write_atomically(report_path, format_class_report(submissions))
    print(f"{marks[['score', 'out_of', 'run']].to_string()}\nWrote {marks_path} and {report_path}.")


def _run_demo(options: argparse.Namespace) -> None:
    from .servers import start_demo

    start_demo(options.server_arguments)


def _run_refresh(options: argparse.Namespace) -> None:
    from .refresh import refresh_notebook

    for path in options.notebooks:
        refresh_notebook(path)
