from tweetmood.wording import counted


def test_only_one_is_singular():
    assert [counted(n, "row") for n in (0, 1, 1001)] == ["0 rows", "1 row", "1,001 rows"]
