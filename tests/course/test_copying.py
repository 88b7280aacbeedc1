import io

import nbformat
import pytest

from ordilab.course import copying
from ordilab.course.cli import main
from ordilab.course.copying import copy_labs, find_labs
from tests.course.notebooks import write_notebook


def test_copying_again_restores_missing_labs_and_overwrites_nothing(tmp_path):
    main(["labs", str(tmp_path)])
    first, second = (tmp_path / path.name for path in find_labs()[:2])
    first.write_text("my work")
    second.unlink()
    main(["labs", str(tmp_path)])
    assert first.read_text() == "my work"
    assert nbformat.read(second, as_version=4).cells == nbformat.read(find_labs()[1], as_version=4).cells


def test_students_copy_into_a_directory_with_solutions_fails(tmp_path):
    main(["labs", str(tmp_path)])
    with pytest.raises(SystemExit, match="00_start_here"):
        main(["labs", str(tmp_path), "--without-solutions"])


def test_students_copy_can_be_repeated_until_a_lab_is_unreadable(tmp_path):
    arguments = ["labs", str(tmp_path), "--without-solutions"]
    main(arguments)
    main(arguments)  # as a hub does at every login
    (tmp_path / "04_cca.ipynb").write_text("{")
    with pytest.raises(SystemExit, match="04_cca"):
        main(arguments)


def test_output_survives_an_encoding_that_lacks_a_letter_of_the_path(tmp_path, monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", output)
    main(["labs", str(tmp_path / "łąka")])
    assert rb"\u0142\u0105ka" in output.buffer.getvalue()


def test_only_labs_that_changed_upstream_are_reported_as_outdated(tmp_path, monkeypatch):
    sources = [write_notebook(tmp_path / "package" / f"{name}.ipynb", "1") for name in "ab"]
    monkeypatch.setattr(copying, "find_labs", lambda: sources)
    changed_upstream, changed_by_student = copy_labs(tmp_path / "student").copied
    changed_by_student.write_text(changed_by_student.read_text().replace('"1"', '"my answer"'))
    write_notebook(sources[0], "2")
    before = changed_upstream.read_bytes()
    report = copy_labs(tmp_path / "student")
    assert report.outdated == [changed_upstream]
    assert "a.ipynb" in report.describe()
    assert changed_upstream.read_bytes() == before
