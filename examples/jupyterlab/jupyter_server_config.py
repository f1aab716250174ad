"""A throwaway server. Its files and settings are in .data/, in a folder for each port."""

import os
from pathlib import Path

home = Path(".data", os.environ["PORT"]).resolve()
(home / "files").mkdir(parents=True, exist_ok=True)

c = get_config()  # noqa: F821
c.ServerApp.ip = "127.0.0.1"
c.ServerApp.port = int(os.environ["PORT"])
c.ServerApp.port_retries = 0
c.ServerApp.allow_root = True
c.ServerApp.root_dir = str(home / "files")
c.IdentityProvider.token = os.environ.get("APP_PASSWORD") or "demo-password"
c.FileContentsManager.delete_to_trash = False
c.LabApp.open_browser = False
c.LabApp.workspaces_dir = str(home / "workspaces")
c.LabApp.user_settings_dir = str(home / "settings")

# These three would reach the internet.
c.LabApp.news_url = None
c.LabApp.extension_manager = "readonly"
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
