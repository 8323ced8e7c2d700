"""How a ranker is written: `ease`, `ease(lambda=50)` or `package.module:Class(k=8)`."""

import ast
import keyword
import re
from typing import Annotated, Any

from pydantic import AfterValidator

from ..errors import InputError
from ..store.settings import Several

_CALL = re.compile(r"\s*([^()]*?)\s*(?:\((.*)\)\s*)?", re.DOTALL)
_LAMBDA = re.compile(r"(?<![^,\s])lambda(?=\s*=)")
_WORDS = {"true": True, "false": False, "none": None}
LONGEST_NAME = 200


def parse_name(name: str) -> tuple[str, dict[str, Any]]:
    """The ranker and its parameters. Values are Python literals, which are read and never run; a bare word is text."""
    if len(name) > LONGEST_NAME:
        raise InputError(f"a ranker's name has at most {LONGEST_NAME} characters: {name[:40]}...")
    try:
        written = _CALL.fullmatch(name)
        if not written:
            raise SyntaxError
        call = ast.parse(f"f({_LAMBDA.sub('lambda_', written[2] or '')})", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise SyntaxError
        parameters = {str(each.arg): _value(each.value) for each in call.keywords if each.arg}
        if len(parameters) != len(call.keywords):
            raise SyntaxError
    except (SyntaxError, ValueError, TypeError) as error:
        raise InputError(f"ranker {name!r} cannot be read: name each parameter, as in ease(lambda=50)") from error
    return written[1], parameters


def plain_name(name: str) -> str:
    """The one spelling under which results are stored, whatever the blanks and the order of the parameters."""
    ranker, parameters = parse_name(name)
    listed = ",".join(
        f"{key.replace('lambda_', 'lambda')}={value if isinstance(value, str) and _is_bare(value) else repr(value)}"
        for key, value in sorted(parameters.items())
    )
    return f"{ranker}({listed})" if listed else ranker


def base_name(name: str) -> str:
    """The name without its parameters."""
    return name.partition("(")[0].strip()


def _value(node: ast.expr) -> Any:
    return _WORDS.get(node.id.lower(), node.id) if isinstance(node, ast.Name) else ast.literal_eval(node)


def _is_bare(text: str) -> bool:
    return text.isidentifier() and text.lower() not in _WORDS and not keyword.iskeyword(text)


def _plain_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(plain_name, names)))


RankerNames = Annotated[Several[str], AfterValidator(_plain_names)]
