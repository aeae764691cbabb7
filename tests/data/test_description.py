from patterns_jit import Database


def test_a_database_tells_its_size_and_what_is_odd():
    db = Database.from_transactions([{"a": 2, "b": -1}, {}, {"a": 1}], taxonomy={"a": "X"})
    for fact in (
        "3 transactions and 2 items",
        "density of 50%",
        "2, with 1 group",
        "1 negative cell",
        "1 empty transaction",
        "1 item in no group",
    ):
        assert fact in repr(db) and fact in db._repr_html_()
    assert "0 transactions" in repr(Database.from_transactions([]))


def test_labels_are_shown_as_text():
    db = Database.from_transactions([["<b>\x1b[2J"]])
    assert r"<b>\x1b[2J" in repr(db)
    assert r"&lt;b&gt;\x1b[2J" in db._repr_html_()
