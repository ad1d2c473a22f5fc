import ast
import re
import tomllib

import pytest

from wiresmith.targets.headers import with_header

TEXT = 'Video coding: Acme é\n*/ """ {{ a }}\rx = 1\u2028y = 2\x0c\x1b\x7f\tend \\'


def test_it_stays_a_comment():
    files = with_header({"a.py": 'a = "é"\n', "a.toml": "a = 1\n", "a.ts": "a;\n"}, TEXT)
    assert ast.unparse(ast.parse(files["a.py"].encode())) == "a = 'é'"
    assert tomllib.loads(files["a.toml"]) == {"a": 1}
    assert [line for line in files["a.ts"].splitlines() if line[:2] != "//"] == ["", "a;"]
    assert all('*/ """ {{ a }}' in text for text in files.values())


@pytest.mark.parametrize("slashes", [1, 2, 3])
def test_java_is_given_no_escape_that_would_end_the_comment(slashes):
    text = with_header({"A.java": ""}, "\\" * slashes + "u000a int a;")["A.java"]
    assert len(re.search(r"(\\+)u000a", text)[1]) % 2 == 0


def test_a_script_still_starts_with_its_interpreter_and_data_is_left_alone():
    data = {"a.json": "{}\n", "a.jsonl": "{}\n", "README.md": "# A\n", "py.typed": ""}
    files = with_header({"run.sh": "#!/bin/sh\nls\n", "empty.py": "", **data}, "A\n\nB\n")
    assert files == {
        "run.sh": "#!/bin/sh\n# A\n#\n# B\n\nls\n",
        "empty.py": "# A\n#\n# B\n",
        **data,
    }
