"""Reading the files of a pretrained model, from a folder or from the Hugging Face hub.

A missing file is a statement: a model without a pooling config has the mean taken. So a file
counts as missing only if the folder or the hub says so, and every other failure is an error.
"""

import json
import os
from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path
from typing import Any

from microtc_cli.errors import DataError, import_extra


def import_encoder_library(module: str) -> Any:
    """Import a library of the `encoder` extra, or tell the user how to install it."""
    return import_extra(module, "An encoder", "encoder")


class PretrainedFiles:
    """The files of one pretrained model. Those from the hub are kept in the hub's cache.

    Attributes:
        name: A folder, or else the name of a model on the hub.
        revision: A branch, tag or commit on the hub. Empty means the main branch.
        is_folder: Whether the name is a folder's.
    """

    def __init__(self, name: str, revision: str = "") -> None:
        """Find the model.

        Raises:
            DataError: If there is no such model, or it is neither within reach nor in the cache.
        """
        self.name = name
        self.revision = revision
        self.is_folder = os.path.isdir(name)
        if self.is_folder and revision:
            raise DataError(
                f"The encoder {name} is a folder, which has no revisions. Remove encoder_revision."
            )
        if not self.is_folder:
            # Any request tells the cache which commit the revision stands for. After that the
            # cache is up to date, and only files that it knows nothing about need the network.
            self._download("config.json")

    def read(self, path: str) -> bytes | None:
        """Return the contents of a file, or None if the model has no such file.

        Args:
            path: The file's place in the model, such as "1_Pooling/config.json".

        Raises:
            DataError: If the file cannot be read, or it is unknown whether the model has it.
        """
        file = self._locate(path)
        if file is None:
            return None
        try:
            return file.read_bytes()
        except OSError as error:
            raise DataError(
                f"The file {path} of the encoder {self.name} cannot be read ({error.strerror})."
            ) from None

    def read_json(self, path: str) -> dict[str, Any]:
        """Return the object in a JSON file. A missing file gives an empty one."""
        data = self.read(path)
        if data is None:
            return {}
        try:
            content = json.loads(data)
        except ValueError:
            content = None
        if not isinstance(content, dict):
            raise DataError(f"The file {path} of the encoder {self.name} is not a JSON object.")
        return content

    def _locate(self, path: str) -> Path | None:
        """Find a file on this machine, and download it first if need be."""
        if self.is_folder:
            file = Path(self.name, path)
            return file if os.path.lexists(file) else None

        cached = self._look_in_cache(path)
        if cached is None:
            return self._download(path)
        return Path(cached) if isinstance(cached, str) else None

    def _look_in_cache(self, path: str) -> object:
        """Return a cached file's path, a marker if it is known to be missing, or else None."""
        hub = import_encoder_library("huggingface_hub")
        return hub.try_to_load_from_cache(self.name, path, revision=self.revision or None)

    def _download(self, path: str) -> Path | None:
        """Ask the hub for a file. If the hub is out of reach, its cache answers."""
        hub = import_encoder_library("huggingface_hub")
        errors = import_encoder_library("huggingface_hub.errors")
        try:
            return Path(hub.hf_hub_download(self.name, path, revision=self.revision or None))
        except errors.LocalEntryNotFoundError as error:  # the client got no answer that it knows
            cause = error.__cause__ or error
            if _http_status(cause) == HTTPStatus.NOT_FOUND:
                self._record_as_missing(path)
                return None
            if self._is_known_as_missing(path):
                return None
            raise DataError(self._describe_failure(path, cause)) from None
        except errors.EntryNotFoundError:
            return None
        except Exception as error:  # each version of the client has another HTTP library's errors
            raise DataError(self._describe_failure(path, error)) from None

    def _record_as_missing(self, path: str) -> None:
        """Remember that a mirror of the hub did not find a file, so that the model works offline.

        The hub marks its 404 with headers, and its client records that. A mirror may send a bare
        404, which the client takes for a failure.
        """
        marker = self._missing_marker(path)
        with suppress(OSError):  # a read-only cache still works online
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()

    def _is_known_as_missing(self, path: str) -> bool:
        """Tell whether the hub or a mirror has said earlier that a file does not exist."""
        return self._look_in_cache(path) is not None or os.path.exists(self._missing_marker(path))

    def _missing_marker(self, path: str) -> Path:
        """Return the empty file that stands for a bare 404, in the hub's folder for libraries."""
        constants = import_encoder_library("huggingface_hub.constants")
        key = json.dumps([self.name, self.revision or "main", path])
        digest = sha256(key.encode()).hexdigest()
        return Path(constants.HF_ASSETS_CACHE, "microtc", "missing", digest)

    def _describe_failure(self, path: str, error: BaseException) -> str:
        """Say why the hub did not give a file, and what to do about it."""
        errors = import_encoder_library("huggingface_hub.errors")
        if isinstance(error, errors.GatedRepoError):
            return (
                f"The encoder {self.name} is gated. Accept its terms on its page on the hub, "
                "and set HF_TOKEN to an access token of that account."
            )
        if isinstance(error, errors.RevisionNotFoundError):
            return f"The encoder {self.name} has no revision {self.revision or 'main'} on the hub."
        if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
            return (
                f"The encoder {self.name} is no model's folder, and is not found on the hub. "
                "Check its spelling. A private model needs an access token in HF_TOKEN."
            )

        wanted = f"{path} of the encoder {self.name}"
        status = _http_status(error)
        if status is not None:
            is_temporary = (
                status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS
            )
            if is_temporary:
                return f"The hub failed to send {wanted} (HTTP {status}). Try again later."
            return (
                f"The hub refused to send {wanted} (HTTP {status}). "
                "Check the name, and any access token in HF_TOKEN."
            )
        if isinstance(error, OSError) and error.filename:
            return f"The hub's cache cannot store {wanted} ({error}). HF_HOME names its folder."
        return (
            f"The hub cannot be reached, and {wanted} is not in its cache ({error}). "
            "Check the network and HF_HUB_OFFLINE, or name a folder that holds the model."
        )


def _http_status(error: BaseException) -> int | None:
    """Return the status of the response behind an error, or None if no response came."""
    response = getattr(error, "response", None)
    return None if response is None else int(response.status_code)
