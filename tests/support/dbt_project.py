"""A copy of the example project, to run dbt in."""

import json
import shutil

from support.commands import CHECKOUT, SCRIPTS, run


class Project:
    def __init__(self, root):
        self.folder = root / "examples/dbt"
        self.database = self.folder / "forecasts.duckdb"
        left_by_dbt = shutil.ignore_patterns("*.duckdb*", "dbt_packages", "target")
        for part in ("dbt", "examples/dbt"):
            shutil.copytree(CHECKOUT / part, root / part, ignore=left_by_dbt)
        self.run("deps")

    def configure(self, config, **output):
        import yaml

        path = self.folder / "profiles.yml"
        profiles = yaml.safe_load(path.read_text())
        target = profiles["forecast_quality"]["outputs"]["dev"]
        target.update(output)
        target["plugins"][0]["config"] = config
        path.write_text(yaml.safe_dump(profiles))

    def run(self, *arguments, status=0):
        quiet = {"DO_NOT_TRACK": "1"}
        return run(SCRIPTS / "dbt", *arguments, cwd=self.folder, status=status, env=quiet)

    def dbt(self, *arguments, status=0):
        """Each node's status and count of failing rows, by name."""
        self.run(*arguments, status=status)
        results = json.loads((self.folder / "target/run_results.json").read_text())["results"]
        return {r["unique_id"].split(".")[2]: (r["status"], r["failures"]) for r in results}
