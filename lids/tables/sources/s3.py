"""Amazon S3, and the stores that speak its protocol.

Arrow's file system lists no ETags, and its times are whole seconds, so it would miss an edit.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, Self

from ..failures import SourceUnavailableError
from ..readers.base import import_extra
from .base import FOLDER, Status, not_found
from .objects import StoredObject

_ATTEMPTS = 5  # unless AWS_MAX_ATTEMPTS says otherwise
_CONNECT_SECONDS = 10
_REASONS = {
    403: (errno.EACCES, "access is denied"),
    404: (errno.ENOENT, "there is no such bucket or object"),
    412: (errno.ESTALE, "it changed while it was read"),
}


class S3Object(StoredObject):
    def fetch_status(self) -> Status:
        if self._key:
            # A policy may grant a prefix, and deny the object of that very name.
            with suppress(FileNotFoundError, PermissionError), self._asking() as client:
                found = client.head_object(Bucket=self.steps[0], Key=self._key)
                return Status(found["ContentLength"], found["ETag"])
        with self._asking() as client:
            page = client.list_objects_v2(Bucket=self.steps[0], Prefix=self._prefix, MaxKeys=1)
        if self._key and not page.get("Contents") and not page.get("IsTruncated"):
            raise not_found(_REASONS[404][1])
        return FOLDER

    def walk(self) -> Iterator[Self]:
        with self._asking() as client:
            pages = client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self.steps[0], Prefix=self._prefix):
                for each in page.get("Contents", ()):
                    if not each["Key"].endswith("/"):  # how consoles mark a folder
                        steps = (self.steps[0], *each["Key"].split("/"))
                        yield self.at(steps, Status(each["Size"], each["ETag"]))

    def read_range(self, start: int, stop: int) -> bytes:
        wanted = {"Range": f"bytes={start}-{stop - 1}", "IfMatch": self.stamp()}
        with self._asking() as client:
            from botocore.exceptions import BotoCoreError

            # The client repeats a request that fails, but not one whose answer breaks off.
            for _ in range(_ATTEMPTS):
                body = client.get_object(Bucket=self.steps[0], Key=self._key, **wanted)["Body"]
                with suppress(BotoCoreError):
                    data: bytes = body.read()
                    return data
        raise OSError(errno.EIO, "the store's answers kept breaking off")

    def write_bytes(self, content: bytes) -> None:
        with self._asking() as client:
            client.put_object(Bucket=self.steps[0], Key=self._key, Body=content)

    def delta_options(self) -> dict[str, str]:
        """Hand it all that was found, so that it looks for nothing and goes nowhere else."""
        with self._asking() as client:
            options = {"aws_region": client.meta.region_name.replace("aws-global", "us-east-1")}
            if not (endpoint := client.meta.endpoint_url).endswith(".amazonaws.com"):
                is_plain = endpoint.startswith("http:")
                options |= {"aws_endpoint_url": endpoint, "aws_allow_http": str(is_plain).lower()}
            if not (credentials := _session(*_settings()).get_credentials()):
                return options | {"aws_skip_signature": "true"}
            key, secret, token, *_ = credentials.get_frozen_credentials()
        options |= {"aws_access_key_id": key, "aws_secret_access_key": secret}
        return options | ({"aws_session_token": token} if token else {})

    @property
    def _key(self) -> str:
        return "/".join(self.steps[1:])

    @property
    def _prefix(self) -> str:
        return self._key and f"{self._key}/"

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        errors = import_extra("botocore.exceptions", "s3")
        try:
            yield _client(*_settings())
        except errors.ClientError as error:
            # The message may quote the key's id and the signature; the code is enough.
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
            number, reason = _REASONS.get(status, (errno.EIO, "the store refused"))
            code = error.response.get("Error", {}).get("Code")
            raise OSError(
                number, f"{reason} ({code})" if number != errno.ENOENT else reason
            ) from None
        except errors.ParamValidationError:
            raise not_found("that is no valid name of a bucket") from None
        except (errors.BotoCoreError, ValueError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise SourceUnavailableError(
                f"Cannot reach {self.root}{self.steps[0]}: {reason}."
            ) from None


def _settings() -> tuple[object, ...]:
    """A client serves one process, for as long as its environment stays the same."""
    return os.getpid(), *sorted(each for each in os.environ.items() if each[0].startswith("AWS_"))


@lru_cache(maxsize=2)
def _session(*_made_for: object) -> Any:
    from botocore.session import Session

    return Session()


@lru_cache(maxsize=2)
def _client(*made_for: object) -> Any:
    from botocore import UNSIGNED
    from botocore.config import Config

    session = _session(*made_for)
    attempts = session.get_config_variable("max_attempts") or _ATTEMPTS
    config = Config(
        connect_timeout=_CONNECT_SECONDS,
        retries={"mode": "standard", "total_max_attempts": attempts},
        signature_version=None if session.get_credentials() else UNSIGNED,  # for public buckets
    )
    return session.create_client("s3", config=config)


from_url = S3Object.from_url
