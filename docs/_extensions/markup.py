"""Format MyST blocks."""

import re


def format_fence(info: str, text: str) -> str:
    """Return ``text`` in a fence that is longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{text.rstrip()}\n{fence}"


def format_directive(name: str, argument: str = "", body: str = "", **options: str) -> str:
    """Return a directive. A trailing underscore is removed from an option's name, as in ``class_``."""
    lines = [f":{key.removesuffix('_')}: {value}" for key, value in options.items()]
    return format_fence(f"{{{name}}} {argument}", "\n".join([*lines, "", body]))


def format_image(path: str, description: str) -> str:
    """Return a Markdown image whose alternative text is ``description``, taken literally."""
    return f"![{re.sub(r'([^\w\s])', r'\\\1', ' '.join(description.split()))}]({path})"
