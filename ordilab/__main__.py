"""``python -m ordilab`` is the ``ordilab`` command."""

from .course.cli import main

main()
