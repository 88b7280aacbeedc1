"""Start JupyterLab and Voila: by default on the loopback address, and with a token."""

import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import nbformat
from traitlets.config import Config

from .notebooks import KERNEL_SPEC

_NEWS_PLUGIN = "@jupyterlab/apputils-extension:announcements"

# Without encryption, every user of the computer can subscribe to a kernel's outputs.
_KERNEL_ENCRYPTION = "auto"

# A page shuts its kernel down as it closes. This also ends those of pages that crashed or lost the server.
_DISCONNECTED_KERNEL_TIMEOUT = 600  # seconds


def start_lab(directory: Path, first_notebook: str, arguments: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    defaults = {
        "ip": "ServerApp.ip=127.0.0.1",
        "default_url": f"LabApp.default_url=/lab/tree/{first_notebook}",
        "transport_encryption": f"MappingKernelManager.transport_encryption={_KERNEL_ENCRYPTION}",
    }
    with chdir(directory):
        server = LabApp.initialize_server(argv=_add_defaults(arguments, defaults))
        server.web_app.settings["page_config_hook"] = _disable_news_prompt
        server.start()


def start_demo(arguments: list[str]) -> None:
    from voila.app import Voila

    cell = nbformat.v4.new_code_cell("from ordilab.course.gallery import create_gallery\ncreate_gallery()")
    defaults = {"ip": "Voila.ip=127.0.0.1", "token": "Voila.auto_token=True"}
    kernel_options = {
        "cull_idle_timeout": _DISCONNECTED_KERNEL_TIMEOUT,
        "cull_interval": 60,
        "transport_encryption": _KERNEL_ENCRYPTION,
    }
    config = Config({"MappingKernelManager": kernel_options})
    # Windows cannot remove the working directory of a kernel that is still exiting.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        path = Path(directory, "ordilab.ipynb")
        nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNEL_SPEC}), path)
        Voila.launch_instance([str(path), *_add_defaults(arguments, defaults)], config=config)


def _disable_news_prompt(_handler: object, page_config: dict[str, Any]) -> dict[str, Any]:
    """The prompt to receive Jupyter news would cover the first widget."""
    disabled = dict.fromkeys([*page_config.get("disabledExtensions", []), _NEWS_PLUGIN])
    return page_config | {"disabledExtensions": list(disabled)}


def _add_defaults(arguments: list[str], defaults: dict[str, str]) -> list[str]:
    """Add the ``defaults`` that the user has not set. Jupyter rejects an option that is given twice."""
    given = {argument.partition("=")[0].lstrip("-").rpartition(".")[2] for argument in arguments}
    return [*(f"--{option}" for name, option in defaults.items() if name not in given), *arguments]
