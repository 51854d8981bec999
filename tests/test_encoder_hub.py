"""Reading models with the hub's real client, from a local server that plays the hub."""

import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants, file_download, hf_hub_url, utils
from support.commands import PATIENCE_SECONDS
from support.transformers import write_json, write_transformer

from microtc_cli import DataError
from microtc_cli.features.encoder_files import read_encoder_files
from microtc_cli.features.pretrained import PretrainedFiles

NAME = "invented/tiny"
POOLING = "1_Pooling/config.json"
FIRST_COMMIT = "1" * 40
SECOND_COMMIT = "2" * 40


class HubHandler(BaseHTTPRequestHandler):
    """Serves each commit of the model from the folder of that name."""

    def do_HEAD(self):
        self.send_headers()

    def do_GET(self):
        self.wfile.write(self.send_headers())

    def send_headers(self):
        """Send the status and the headers, and return the body that belongs to them."""
        revision, _, path = self.path.removeprefix(f"/{NAME}/resolve/").partition("/")
        commit = self.server.commits.get(revision, "")
        file = Path(commit, path)
        if not self.path.startswith(f"/{NAME}/"):
            status, error_code = 401, "RepoNotFound"
        elif not commit:
            status, error_code = 404, "RevisionNotFound"
        elif path in self.server.failures:
            status, error_code = self.server.failures[path]
        elif not file.is_file():
            status, error_code = 404, "EntryNotFound"
        else:
            status, error_code = 200, ""

        body = file.read_bytes() if status == 200 else b""
        self.send_response(status)
        if not self.server.is_mirror:
            self.send_header("X-Error-Code", error_code)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


def forget_sessions():
    """Drop the sessions of a 0.x client, which remember whether it was offline."""
    if hasattr(utils, "reset_sessions"):
        utils.reset_sessions()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Start a hub whose model pools by cls on its main branch, and by max in a later commit."""
    for commit, mode in [(FIRST_COMMIT, "cls"), (SECOND_COMMIT, "max")]:
        write_transformer(commit)
        write_json(f"{commit}/{POOLING}", {"pooling_mode": mode})

    server = HTTPServer(("127.0.0.1", 0), HubHandler)
    server.commits = {"main": FIRST_COMMIT, "v2": SECOND_COMMIT, SECOND_COMMIT: SECOND_COMMIT}
    server.failures = {}
    server.is_mirror = False  # a mirror does not say what it did not find
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    endpoint = f"http://127.0.0.1:{server.server_port}"
    template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    # Versions 0.x of the client keep a copy of the template.
    monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    assert hf_hub_url(NAME, POOLING).startswith(endpoint), "requests would go to the real hub"
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    # The environment may ask for timeouts that are longer than Windows can count.
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", PATIENCE_SECONDS)
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", PATIENCE_SECONDS)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # the client waits between retries
    forget_sessions()
    yield server
    forget_sessions()
    server.shutdown()
    server.server_close()


@pytest.fixture(params=["dropped connections", "HF_HUB_OFFLINE"])
def go_offline(request, hub, monkeypatch):
    def cut_the_network():
        if request.param == "HF_HUB_OFFLINE":
            monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
            forget_sessions()
        else:
            hub.verify_request = lambda connection, address: False

    return cut_the_network


@pytest.mark.parametrize("is_mirror", [False, True])
def test_a_model_on_the_hub_equals_its_folder(hub, is_mirror):
    hub.is_mirror = is_mirror
    assert read_encoder_files(NAME) == read_encoder_files(FIRST_COMMIT)


def test_a_file_that_is_not_found_is_none(hub):
    assert PretrainedFiles(NAME).read("modules.json") is None


@pytest.mark.parametrize("revision", ["v2", SECOND_COMMIT])
def test_a_revision_is_followed(hub, revision):
    assert read_encoder_files(NAME, revision=revision) == read_encoder_files(SECOND_COMMIT)


def test_the_cache_does_not_hide_a_new_commit(hub):
    read_encoder_files(NAME)
    hub.commits["main"] = SECOND_COMMIT
    assert read_encoder_files(NAME) == read_encoder_files(SECOND_COMMIT)


@pytest.mark.parametrize(
    ("status", "error_code", "message"),
    [
        (503, "", r"failed to send 1_Pooling/config.json .*HTTP 503.*Try again"),
        (429, "", r"HTTP 429.*Try again"),
        (403, "", r"refused to send .*HTTP 403"),
        (401, "GatedRepo", "is gated"),
        (403, "GatedRepo", "is gated"),
    ],
)
def test_a_failure_is_not_taken_for_a_missing_file(hub, status, error_code, message):
    hub.failures[POOLING] = (status, error_code)
    with pytest.raises(DataError, match=message):
        read_encoder_files(NAME)


@pytest.mark.parametrize("name", ["invented/other", "./no/such/folder"])
def test_an_unknown_model_is_named(hub, name):
    with pytest.raises(DataError, match=f"{name} is no model's folder, and is not found"):
        read_encoder_files(name)


@pytest.mark.parametrize("is_mirror", [False, True])
def test_an_unknown_revision_is_named(hub, is_mirror):
    hub.is_mirror = is_mirror
    with pytest.raises(DataError, match="revision v9"):
        read_encoder_files(NAME, revision="v9")


def test_a_folder_has_no_revision(hub):
    with pytest.raises(DataError, match="has no revisions"):
        read_encoder_files(FIRST_COMMIT, revision="v2")


def test_a_missing_network_is_named(go_offline):
    go_offline()
    with pytest.raises(DataError, match="The hub cannot be reached"):
        read_encoder_files(NAME)


@pytest.mark.parametrize("is_mirror", [False, True])
def test_a_cached_model_works_offline(hub, go_offline, is_mirror):
    hub.is_mirror = is_mirror
    online = read_encoder_files(NAME)
    go_offline()
    assert read_encoder_files(NAME) == online


def test_a_file_that_was_never_asked_for_is_not_missing_offline(go_offline):
    PretrainedFiles(NAME).read("tokenizer.json")
    go_offline()
    with pytest.raises(DataError, match=r"config\.json of the encoder .* is not in its cache"):
        PretrainedFiles(NAME).read(POOLING)
