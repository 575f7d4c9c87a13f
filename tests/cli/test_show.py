from turnkeeper.cli._show import show_table, verdict


def test_columns_line_up_by_their_width_on_screen(capsys):
    show_table(("Opponent", "Won", "Result"), [("名人", 10, verdict("won")), (None, 2, "x")])
    assert capsys.readouterr().out.splitlines() == [
        "Opponent  Won  Result",
        "名人       10  won",
        "            2  x",
    ]


def test_one_long_name_does_not_stretch_the_other_rows(capsys):
    show_table(("Opponent", "Result"), [("a" * 5000, "won"), ("b", "lost")])
    *_, long, short = capsys.readouterr().out.splitlines()
    assert (long, short) == ("a" * 5000 + "  won", "b".ljust(42) + "lost")
