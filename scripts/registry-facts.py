"""Writes scripts/schemas/registry-facts.json: what the AWS service specification lacks about each resource type.

The source is the copy of CloudFormation's registry schemas in cfn-lint (MIT-0). Needs `pip install cfn-lint`.
"""

import json
import runpy
from importlib.resources import files
from pathlib import Path

KEPT = ["primaryIdentifier", "createOnlyProperties", "readOnlyProperties", "writeOnlyProperties", "replacementStrategy"]
SCHEMAS = files("cfnlint") / "data" / "schemas"


def constraints(schema, name):
    node = schema["properties"].get(name, {})
    if "$ref" in node:
        node = schema.get("definitions", {}).get(node["$ref"].split("/")[-1], {})
    return {key: node[key] for key in ("maxLength", "pattern") if key in node}


def facts(schema):
    """Part of a registry schema, in its own format. Of the properties, only the limits of possible names are kept."""
    fixed = [path.split("/")[-1] for path in schema.get("createOnlyProperties", [])]
    names = {name: constraints(schema, name) for name in fixed if name.endswith(("Name", "Identifier"))}
    return {key: schema[key] for key in KEPT if key in schema} | {"properties": {n: c for n, c in names.items() if c}}


types = runpy.run_path(str(SCHEMAS / "providers" / "us_east_1.py"))["types"]
lines = [
    f"{json.dumps(name)}:{json.dumps(facts(json.loads((SCHEMAS / 'resources' / f'{digest}.json').read_text())), separators=(',', ':')).replace('/properties/', '')}"
    for name, digest in sorted(types.items())
    if name.startswith("AWS::")
]
(Path(__file__).parent / "schemas" / "registry-facts.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
