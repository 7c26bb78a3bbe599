"""Reads a JSON list of Snowflake statements, and prints for each why it does not parse, or null.

SQLFluff knows Scripting blocks and has no catch-all for statements it does not know. The text under
EXECUTE IMMEDIATE is unescaped by sqlglot, so neither step is our own code.
"""

import json
import re
import sys
from functools import cache

from sqlfluff.core import FluffConfig, Linter
from sqlglot.dialects.snowflake import Snowflake
from sqlglot.tokens import TokenType

LINTER = Linter(config=FluffConfig(overrides={"dialect": "snowflake", "templater": "raw"}))
WRAPPER = "EXECUTE IMMEDIATE "
# Snowflake lets a variable be declared with no value, and SQLFluff's grammar does not.
BARE_DECLARATION = re.compile(r"^(tidemark_\w+ (?:NUMBER|VARCHAR));$", re.MULTILINE)


@cache
def problem(sql):
    parsed = LINTER.parse_string(sql + "\n")
    if parsed.violations:
        return parsed.violations[0].desc()
    if not sql.startswith(WRAPPER):
        return None
    tokens = Snowflake().tokenize(sql[len(WRAPPER) :])
    if [token.token_type for token in tokens] != [TokenType.STRING]:
        return "EXECUTE IMMEDIATE is not followed by exactly one string"
    return problem(BARE_DECLARATION.sub(r"\1 DEFAULT NULL;", tokens[0].text))


print(json.dumps([problem(sql) for sql in json.load(sys.stdin)]))
