import pytest

from tweetmood.saving import replacing


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "vectors.txt"

    def write(text, encoding):
        with replacing(path) as partial:
            partial.write_text(text, encoding)

    write("old", "ascii")
    with pytest.raises(UnicodeEncodeError):
        write("né", "ascii")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]
