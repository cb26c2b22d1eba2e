"""Each .mc file here is a wrong model, followed by its whole message on lines that start `#>`.

After changing a message, run with PPL_UPDATE_GOLDEN=1 and read the diff.
"""

import os
from pathlib import Path

import pytest

from ppl.compiler import compile_model
from ppl.errors import ModelError, Source
from ppl.planner.registry import Registry

FOLDER = Path(__file__).parent


@pytest.fixture(scope="module")
def families():
    return Registry().families


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.mc")), ids=lambda path: path.stem)
def test_message(path, families):
    text = path.read_text(encoding="utf-8")
    model = text.partition("#>")[0]
    with pytest.raises(ModelError) as caught:
        compile_model(
            Source("model.mc", model), families, folder=FOLDER, settings={}, data={}, functions={}
        )
    found = model + "".join(f"#> {line}\n" for line in str(caught.value).splitlines())
    if os.environ.get("PPL_UPDATE_GOLDEN"):
        path.write_text(found, encoding="utf-8")
    else:
        assert found == text
    assert all(error.span and error.hint for error in (caught.value, *caught.value.others))
