import pytest
import yaml

from deskcert.model.errors import DeskCertError
from deskcert.suite.load import load_suite
from deskcert.suite.validate import validate_paths

CONFIG = {"version": 1, "base_url": "http://127.0.0.1:8000"}
TASK = {"id": "t", "goal": "Look.", "success_criteria": [{"type": "url_contains", "value": "/"}]}


def _text(defaults, own):
    """`own` is YAML text, which comes first so that its line numbers are as written."""
    keys = {line.split(":")[0] for line in own.splitlines()}
    rest = {key: value for key, value in defaults.items() if key not in keys}
    return own + "\n" + (yaml.safe_dump(rest) if rest else "")


class Folder:
    """A valid one-task suite in the current folder, which a test changes in one way."""

    def __init__(self, path):
        self.path = path
        self.write()

    def write(self, config="", task=""):
        self.file("deskcert.config.yaml", _text(CONFIG, config))
        self.add_task("t.yaml", task)
        return self

    def add_task(self, name, task=""):
        return self.file(f"tasks/{name}", _text(TASK, task))

    def file(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, environ=None, base_url=None):
        suite, self.warnings = load_suite(self.path, environ or {}, base_url)
        return suite

    def refusal(self, environ=None, base_url=None):
        with pytest.raises(DeskCertError) as raised:
            self.load(environ, base_url)
        return str(raised.value).splitlines()

    def validate(self):
        return validate_paths([self.path]).errors


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path.relative_to(tmp_path))
