"""A score can be named, ranked and backed up as that of a built-in function can."""

import duckdb

from duckmetrics.macros.pack import pack


def test_stored_macros_can_be_created_in_the_order_of_a_backup():
    def place(macro):
        return macro.table, macro.name.upper()

    with duckdb.connect() as con:
        for macro in sorted(pack("sql"), key=place):
            con.execute(";".join(macro.statements()))
        assert con.execute("SELECT anofox_fcst_ts_bias([1], [3])").fetchall() == [(2,)]
