import pytest


@pytest.fixture(scope="session")
def file(tmp_path_factory):
    """Writes text or bytes to a file, and gives its path."""
    folder = tmp_path_factory.mktemp("files [ü]")

    def write(content="", name="data.txt"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
