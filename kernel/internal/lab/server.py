"""Runs Gamebook's private JupyterLab.

The launcher sends the settings as one line of JSON on standard input, and holds that open for as
long as the server should live. With the argument `versions`, this only checks the installation.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import closing
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, TypedDict

import nbformat
from jupyter_server.services.contents.filecheckpoints import AsyncFileCheckpoints
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from jupyter_server_terminals.terminalmanager import TerminalManager
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary
from traitlets.config import Config

STOP_PATIENCE_SECONDS = 10

UNWANTED_PLUGINS = (
    "@jupyterlab/apputils-extension:announcements",
    # These hand out links to this server, on which a player could run any code.
    "@jupyter/collaboration-extension:shared-link",
    "@jupyterlab/filebrowser-extension:share-file",
)


class Settings(TypedDict):
    ip: str
    port: int
    token: str
    root: str
    page: str
    kernel: str
    run_dir: str
    state_dir: str
    trusted: list[str]


class CheckpointsElsewhere(AsyncFileCheckpoints):
    """Keeps checkpoints in one tree under checkpoint_dir, and not beside each notebook."""

    def checkpoint_path(self, checkpoint_id: str, path: str) -> str:
        relative = Path(self._get_os_path(path)).relative_to(self.root_dir)
        checkpoint = Path(self.checkpoint_dir, checkpoint_id, relative)
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        return str(checkpoint)


class TerminalsAtRoot(TerminalManager):
    """Opens a terminal in the notebooks' folder, and not in the server's private one."""

    def create(self, **options: Any) -> dict[str, Any]:
        return super().create(**{"cwd": self.config.ServerApp.root_dir, **options})


def without_unwanted_plugins(_handler: object, page: dict[str, Any]) -> dict[str, Any]:
    return {**page, "disabledExtensions": [*page.get("disabledExtensions", []), *UNWANTED_PLUGINS]}


def configure(settings: Settings) -> Config:
    run, state = Path(settings["run_dir"]), Path(settings["state_dir"])
    c = Config()
    c.ServerApp.ip = settings["ip"]
    c.ServerApp.port = settings["port"]
    c.ServerApp.port_retries = 0
    c.ServerApp.root_dir = settings["root"]
    c.ServerApp.allow_root = True
    c.ServerApp.open_browser = c.LabApp.open_browser = False
    c.IdentityProvider.token = settings["token"]
    c.LabApp.default_url = settings["page"]
    c.KernelSpecManager.allowed_kernelspecs = {settings["kernel"]}
    c.MultiKernelManager.default_kernel_name = settings["kernel"]
    # The default is a login shell, which on Debian drops the PATH that leads to gamebook and go.
    c.ServerApp.terminado_settings = {"shell_command": [os.environ.get("SHELL") or "sh"]}
    c.TerminalsExtensionApp.terminal_manager_class = TerminalsAtRoot

    # Nothing is fetched from the internet, and nothing pops up to ask about it.
    c.LabApp.news_url = None
    c.ServerApp.tornado_settings = {"page_config_hook": without_unwanted_plugins}
    c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
    c.LabApp.extension_manager = "readonly"
    c.LanguageServerManager.autodetect = False

    # Nothing but the user's own files goes in the user's folder.
    c.SQLiteYStore.db_path = str(run / "collaboration.db")
    c.BaseFileIdManager.db_path = str(run / "file-ids.db")
    c.LabApp.workspaces_dir = str(state / "workspaces")
    c.AsyncContentsManager.checkpoints_class = CheckpointsElsewhere
    c.CheckpointsElsewhere.checkpoint_dir = str(state / "checkpoints")
    return c


def turn_nagle_off() -> None:
    """Nagle's algorithm holds small messages back, which makes a key press 40 ms late."""
    stock_open = KernelWebsocketHandler.open

    async def open_without_delay(self: KernelWebsocketHandler, kernel_id: str) -> None:
        self.set_nodelay(True)
        await stock_open(self, kernel_id)

    KernelWebsocketHandler.open = open_without_delay  # type: ignore[method-assign]


def trust(notebooks: list[str]) -> None:
    """A second tab does not reliably show the widgets of a notebook that is not trusted."""
    data_dir = Path(os.environ["JUPYTER_DATA_DIR"])
    data_dir.mkdir(parents=True, exist_ok=True)
    with closing(NotebookNotary(data_dir=str(data_dir))) as notary:
        for text in notebooks:
            notary.sign(nbformat.reads(text, as_version=nbformat.NO_CONVERT))


def end_with_launcher() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_PATIENCE_SECONDS)
    os._exit(1)


def print_versions() -> None:
    import_module("jupyter_server_ydoc")
    names = ("jupyterlab", "jupyter-collaboration", "anywidget")
    print(", ".join(f"{name} {metadata.version(name)}" for name in names))


def serve() -> None:
    settings: Settings = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=end_with_launcher, daemon=True).start()
    trust(settings["trusted"])
    turn_nagle_off()
    LabApp.initialize_server(argv=[], config=configure(settings)).start()


if __name__ == "__main__":
    if sys.argv[1:] == ["versions"]:
        print_versions()
    else:
        serve()
