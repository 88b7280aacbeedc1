"""The download, from a loopback server that holds a synthetic file."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pooch
import pytest
import rdata

import ordilab as ol
from ordilab.datasets import cedar
from ordilab.exceptions import Cause
from tests.assertions import expect_error


class SilentHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply_unavailable(self):
        self.send_error(503)

    def reply_nothing(self):
        self.close_connection = True

    def reply_truncated(self):
        self.send_head().close()


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    """The file that the server offers."""
    file = tmp_path / "server" / cedar.FILE_NAME
    file.parent.mkdir()
    table = pd.DataFrame(np.eye(3, 16), columns=cedar.cedar_creek_groups().index)
    rdata.write_rda(file, {"look_alike": table.assign(Plot=[2, 3, 5], y2004=[1.5, 2.5, 3.5])})
    server = HTTPServer(("127.0.0.1", 0), partial(SilentHandler, directory=file.parent))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(cedar, "URL", f"http://127.0.0.1:{server.server_port}/{cedar.FILE_NAME}")
    monkeypatch.setattr(cedar, "SHA256", hashlib.sha256(file.read_bytes()).hexdigest())
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("ORDILAB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield file
    server.shutdown()
    server.server_close()


@pytest.mark.slow
def test_download_is_cached_and_silent(served_file, capfd):
    occurrence, performance = ol.datasets.cedar_creek()
    assert occurrence.shape == (3, 16)
    assert performance.to_dict() == {"y2004": {"2": 1.5, "3": 2.5, "5": 3.5}}
    served_file.unlink()
    assert ol.datasets.cedar_creek()[0].equals(occurrence)
    assert capfd.readouterr() == ("", "")


def test_data_directory_takes_precedence_and_is_verified(served_file, tmp_path, monkeypatch):
    local_file = served_file.rename(tmp_path / cedar.FILE_NAME)
    monkeypatch.setenv("ORDILAB_DATA", str(tmp_path))
    assert len(ol.datasets.cedar_creek()[0]) == 3
    local_file.write_bytes(b"cut short")
    with expect_error(Cause.UNREADABLE_FILE):
        ol.datasets.cedar_creek()


@pytest.mark.parametrize("corrupt_file", [lambda file: file.unlink(), lambda file: file.write_text("Log in")])
def test_failed_download_raises_and_caches_nothing(served_file, tmp_path, corrupt_file, monkeypatch):
    corrupt_file(served_file)
    monkeypatch.setattr(cedar, "RETRY_COUNT", 0)
    with pytest.raises(ConnectionError):
        ol.datasets.cedar_creek()
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("failure", ["reply_unavailable", "reply_nothing", "reply_truncated"])
def test_download_is_retried_after_two_failures(served_file, monkeypatch, failure):
    replies = [getattr(SilentHandler, failure)] * 2 + [SilentHandler.do_GET]
    monkeypatch.setattr(SilentHandler, "do_GET", lambda handler: replies.pop(0)(handler))
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    assert len(ol.datasets.cedar_creek()[0]) == 3
    assert not replies
