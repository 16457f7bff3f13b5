"""For tests of SQL that both engines share, such as a table macro or an aggregate that streams."""

import pytest


def only_on(engine):
    return pytest.mark.parametrize("engine", [engine], indirect=True)
