"""Reads the artifacts in a folder as other tools do, and prints what they saw."""
import json
import pathlib
import sys

from dbt.artifacts.schemas.catalog import CatalogArtifact
from dbt.artifacts.schemas.freshness import FreshnessExecutionResultArtifact
from dbt.artifacts.schemas.manifest import WritableManifest
from dbt.artifacts.schemas.run import RunResultsArtifact
from dbt.cli.main import dbtRunner
from dbt_artifacts_parser import parser
from jsonschema import Draft202012Validator

project, state, *commands = sys.argv[1:]
READERS = {
    'manifest': (WritableManifest, parser.parse_manifest),
    'run_results': (RunResultsArtifact, parser.parse_run_results),
    'catalog': (CatalogArtifact, parser.parse_catalog),
    'sources': (FreshnessExecutionResultArtifact, parser.parse_sources),
}
seen = {}
for name, (artifact, parse) in READERS.items():
    path = pathlib.Path(state, f'{name}.json')
    if not path.exists():
        continue
    document = json.loads(path.read_text())
    parse(document)
    # dbt publishes the schemas that these classes give.
    errors = Draft202012Validator(artifact.json_schema()).iter_errors(document)
    seen[name] = [f'{error.json_path}: {error.message[:200]}' for error in errors]

for selector in commands:
    flags = ['--project-dir', project, '--profiles-dir', project, '--state', state, '--target-path', 'dbt-target']
    listed = dbtRunner().invoke(['ls', '--log-level', 'none', '--no-send-anonymous-usage-stats', '--output', 'name', '--indirect-selection', 'empty', '-s', selector, *flags])
    if listed.exception:
        raise listed.exception
    seen[selector] = sorted(listed.result)
pathlib.Path(project, 'seen.json').write_text(json.dumps(seen))
print(pathlib.Path(sys.modules['dbt.task'].__file__).parent / 'docs' / 'index.html')
