"""Changing the files of a corpus, to give it a fault."""


def replace_in_file(path, old, new):
    """Replace every occurrence of a text in a UTF-8 file, which must have it."""
    content = path.read_text("utf-8")
    assert old in content
    path.write_text(content.replace(old, new), "utf-8")
