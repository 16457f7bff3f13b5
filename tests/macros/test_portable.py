from duckmetrics.macros.portable import without_if


def test_only_the_commas_of_an_if_become_words():
    sql = "f(if(a IN [1, 2], if(b, 'if(,', g(c, d)), nullif(e, 0)), 3) -- if(it's,"
    assert without_if(sql) == (
        "f(CASE WHEN a IN [1, 2] THEN CASE WHEN b THEN 'if(,' ELSE g(c, d) END"
        " ELSE nullif(e, 0) END, 3) -- if(it's,"
    )
