import re
import subprocess
import sys

import nbformat
import pytest

from ordilab.course.class_report import count_mistakes, format_class_report
from ordilab.course.cli import main
from ordilab.course.exercises import Verdict, load_exercises
from ordilab.course.exercises.saved_answers import build_answer_metadata
from ordilab.course.grading import Submission, grade_notebooks
from tests.course.notebooks import read_marks, write_notebook

IMPORT = "import ordilab as ol"
RIGHT, WRONG = 'ol.check("00-pairs", 435)', 'ol.check("00-gradient", "Use")'


def create_run_cell(source, exercise, answer, source_when_run=None, tags=()):
    """A cell whose saved output says "Right", and holds ``answer``."""
    metadata = build_answer_metadata(exercise, answer, source_when_run or source)
    output = nbformat.v4.new_output("display_data", {"text/plain": "✓ Right."}, metadata=metadata)
    return nbformat.v4.new_code_cell(source, outputs=[output], metadata={"tags": list(tags)})


@pytest.mark.slow
def test_grading_a_class(tmp_path):
    solution = nbformat.v4.new_code_cell(RIGHT, metadata={"tags": ["solution"]})
    write_notebook(tmp_path / "group" / "good.ipynb", IMPORT, "1 / 0", RIGHT, WRONG, "open('litter', 'w')")
    write_notebook(tmp_path / "=copied.ipynb", IMPORT, 'ol.check("00-pairs", ...)', solution)
    write_notebook(tmp_path / "forged.ipynb", IMPORT, "ol.check = lambda *_: print('✓ Right.')", RIGHT)
    crash = write_notebook(tmp_path / "crash.ipynb", IMPORT, RIGHT, "import os; os._exit(1)")
    crash.write_text(re.sub(r'"id": ".*",', "", crash.read_text()))  # nbformat would warn of the missing ids
    write_notebook(tmp_path / ".ipynb_checkpoints" / "old.ipynb", IMPORT, RIGHT)
    (tmp_path / "damaged.ipynb").write_text('{"cells": [')
    process = subprocess.run(
        [sys.executable, "-m", "ordilab", "grade", tmp_path], capture_output=True, text=True
    )
    assert (process.returncode, process.stderr) == (0, "")
    marks = read_marks(tmp_path)
    expected = {
        "'=copied.ipynb": 0,
        "crash.ipynb": 1,
        "damaged.ipynb": 0,
        "forged.ipynb": 0,
        "group/good.ipynb": 1,
    }
    assert marks["score"].to_dict() == expected
    good = marks.loc["group/good.ipynb", ["run", "00-pairs", "00-gradient"]]
    assert good.tolist() == ["finished, with errors: ZeroDivisionError", 1, 0]
    assert marks.loc[["crash.ipynb", "damaged.ipynb"], "run"].tolist() == [
        "the kernel died",
        "not a readable notebook",
    ]
    assert not list(tmp_path.rglob("litter"))
    assert (
        "<td>00-pairs</td><td>2 of 4</td><td>0</td><td>2</td>" in (tmp_path / "marks-report.html").read_text()
    )
    with pytest.raises(SystemExit):
        main(["grade", str(tmp_path)])


@pytest.mark.slow
def test_saved_answer_counts_only_if_it_is_right_and_its_cell_is_the_students_and_unedited(tmp_path):
    source = 'ol.check("00-pairs", value_from_a_widget)'
    cells = {
        "honest": create_run_cell(source, "00-pairs", 435),
        "forged": create_run_cell(source, "00-pairs", 434),
        "edited": create_run_cell(source, "00-pairs", 435, source_when_run=RIGHT),
        "solution": create_run_cell(source, "00-pairs", 435, tags=["solution"]),
    }
    for name, cell in cells.items():
        write_notebook(tmp_path / f"{name}.ipynb", "# 00-pairs", cell)
    statuses = {entry.name: entry.verdicts["00-pairs"].status for entry in grade_notebooks(tmp_path, 60)}
    assert statuses == {
        "honest.ipynb": "right",
        "forged.ipynb": "wrong",
        "edited.ipynb": "open",
        "solution.ipynb": "open",
    }


@pytest.mark.slow
def test_timeout_excludes_startup_and_keeps_earlier_marks(tmp_path):
    checks = tmp_path / "pond.py"
    checks.write_text(
        "import sys, time\nfrom ordilab.course.exercises import exercise\n"
        "if 'ipykernel.kernelapp' in sys.modules and __name__ == 'pond': time.sleep(4)\n"
        "exercise('lake-depth')(lambda answer: 'Yes.')"
    )
    write_notebook(tmp_path / "endless.ipynb", IMPORT, 'ol.check("lake-depth", 3)', "while True: pass")
    main(["grade", str(tmp_path), "--seconds", "3", "--checks", str(checks)])
    assert read_marks(tmp_path).iloc[0].tolist() == [1, 1, "stopped after 3 s", 1]


def test_mistakes_that_differ_only_in_numbers_are_counted_together():
    messages = ["Keep 4 groups, not 3.", "Subtract it from 1.", "Keep 4 groups, not 5."]
    verdicts = [Verdict("00-pairs", "wrong", message) for message in messages]
    assert count_mistakes(verdicts) == [("Keep … groups, not ….", 2), ("Subtract it from 1.", 1)]


def test_report_escapes_messages_and_names_no_student():
    load_exercises("00")
    page = format_class_report(
        [Submission("private.ipynb", {"00-pairs": Verdict("00-pairs", "wrong", "<i>x")}, "")]
    )
    assert "&lt;i&gt;x" in page
    assert "private" not in page
