"""Joins a Ray cluster, or starts one on this machine that nobody else can reach or use."""

import logging
import os
import re
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from verbeam.extras import require

LOCAL = "local"
# The release whose start-up has been read and traced for what it contacts, as in pyproject.toml.
_TESTED = "2.61"
# A socket's path has about 100 bytes, and Ray needs most of them.
_LONGEST_PARENT = 16

_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}


def check_address(address: str) -> None:
    if address not in (LOCAL, "auto") and not re.fullmatch(r"[^/\s]+:\d+", address):
        raise ValueError(f"--ray takes {LOCAL}, auto or the head's HOST:PORT, not {address}")


@contextmanager
def cluster(address: str, cpus: int | None = None) -> Iterator[Any]:
    """Gives the `ray` module, connected. A connection that this process already has is kept."""
    if "ray" in sys.modules and require("ray", "ray").is_initialized():
        yield require("ray", "ray")
        return
    with ExitStack() as stack:
        stack.callback(_restore_environment, dict(os.environ))
        os.environ.update(_NO_REPORTS)
        # Ray's core prints an alarming, needless error whenever Ray Data starts actors.
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
        options = _private_options(stack, cpus) if address == LOCAL else {}
        ray = require("ray", "ray")
        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:
            # Some of its errors have no narrower class.
            raise RuntimeError(f"cannot use the Ray cluster {address}: {error}") from None
        yield ray


def _restore_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)


def _private_options(stack: ExitStack, cpus: int | None) -> dict[str, Any]:
    """Ray reads these variables when it is imported, and its processes inherit them."""
    os.environ.update(
        # Despite its name, this makes loopback the node's address on any system. Without it Ray
        # finds its address by connecting to a public DNS server, and listens on every interface.
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        # Ray's ports run code, and every user of the machine can reach loopback.
        RAY_AUTH_MODE="token",
        RAY_AUTH_TOKEN=secrets.token_hex(32),
    )
    ray = require("ray", "ray")
    if not ray.__version__.startswith(f"{_TESTED}."):
        raise ImportError(
            f"a private cluster needs Ray {_TESTED}, not {ray.__version__}: "
            "install verbeam with its `ray` extra"
        )
    if ray._private.ray_constants.ENABLE_RAY_CLUSTER:
        raise RuntimeError("cannot keep a Ray cluster on loopback, since Ray is already imported")
    # Even with no dashboard and no usage reports, Ray's API server asks the metadata addresses of
    # three clouds where it is. No setting stops that, and Ray Data does not need the server.
    node = ray._private.node.Node
    stack.callback(setattr, node, "start_api_server", node.start_api_server)
    node.start_api_server = lambda *_, **__: None
    # Ray opens its folder of Unix sockets to everyone, so it goes inside one that is closed.
    parent = None if len(tempfile.gettempdir()) <= _LONGEST_PARENT else "/tmp"
    folder = stack.enter_context(
        tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
    )
    return {
        "num_cpus": cpus,
        "include_dashboard": False,
        # On finding a TPU, Ray would ask the cloud's metadata address about it.
        "resources": {"TPU": 0},
        # Only names and results pass through it, and the default is a third of the memory.
        "object_store_memory": 256 << 20,
        "_temp_dir": f"{folder}/ray",
    }
