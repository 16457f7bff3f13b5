"""The command, run without a process of its own."""

import pytest

from duckmetrics.cli import main


@pytest.fixture(name="command")
def command_fixture(tmp_path, monkeypatch, capsys):
    """Runs the command beside data.csv and past.csv. Gives its output, or its one line of error."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(
        "id,ds,y,naive,ets\na,3,10,8,9\na,4,12,8,11\nb,3,5,4,5\nb,4,7,4,6\n"
    )
    (tmp_path / "past.csv").write_text("id,ds,y\na,1,6\na,2,8\nb,1,3\nb,2,4\n")

    def run(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        assert printed.err.count("\n") == status
        return printed.err if status else printed.out

    return run
