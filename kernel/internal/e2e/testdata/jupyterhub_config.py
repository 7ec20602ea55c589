"""A JupyterHub on loopback whose one user is whoever runs the test."""

import os

c = get_config()  # noqa: F821 (JupyterHub provides it)

c.JupyterHub.bind_url = f"http://{os.environ['TEST_PUBLIC']}/class/"
c.JupyterHub.hub_bind_url = f"http://{os.environ['TEST_HUB']}/class/"
c.ConfigurableHTTPProxy.api_url = f"http://{os.environ['TEST_PROXY']}"

c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = os.environ["TEST_PASSWORD"]
c.Authenticator.allowed_users = {"ada"}

c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = os.environ["TEST_HOME"]
c.Spawner.args = [
    "--allow-root",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
c.Spawner.env_keep = [name for name in os.environ if name.startswith(("GO", "JUPYTER_", "XDG_", "PATH", "PYTHON"))]
c.Spawner.http_timeout = 120
