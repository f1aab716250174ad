"""A downloaded file, as surfaces report it to the runner."""

from deskcert.surfaces.protocol import Transfer


class Download(Transfer, frozen=True, kw_only=True):
    """A file that the app gave. Its `name` is what it was saved as, which an agent may choose."""

    app_name: str
    """What the app called it. Only this says which file it is."""
