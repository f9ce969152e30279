"""`tweann list`: what there is, and what each argument and setting means."""

import ast
import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator
from typer import Argument

from ...agents import AGENTS, Agent, agent_type
from ...common.imports import load
from ...common.settings import Settings
from ..rollouts import Recipe
from .options import allow_imports

_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to"}


def list_names(
    name: Annotated[
        str | None, Argument(metavar="[ENV_OR_AGENT]", help="Explain its arguments or settings.")
    ] = None,
) -> None:
    """List the envs, agents and studies, or explain one env or agent."""
    allow_imports(name)
    if name is None:
        lines = _overview()
    elif name in AGENTS or _is_agent_class(name):
        kind = agent_type(name)
        lines = iter([*_comment(_summary(kind)), *_explained(kind.settings_type)])
    else:
        lines = _about_env(name)
    print(*lines, sep="\n")


def _overview() -> Iterator[str]:
    from ..study.plan import SHIPPED, load_study

    ours = [spec for spec in gym.registry.values() if str(spec.entry_point).startswith("tweann.")]
    sections = {
        "Envs (any Gymnasium id works too)": {spec.id: _summary(_creator(spec)) for spec in ours},
        "Agents": {name: _summary(kind) for name, kind in AGENTS.items()},
        "Studies": {path.stem: load_study(path).title for path in sorted(SHIPPED.glob("*.toml"))},
    }
    for title, entries in sections.items():
        yield title
        yield from (f"  {name:21} {text}" for name, text in entries.items())


def _is_agent_class(name: str) -> bool:
    with suppress(TypeError, ValueError):
        return issubclass(load(name), Agent)
    return False


def _about_env(name: str) -> Iterator[str]:
    try:
        source = gym.registry.get(name) or Recipe(name, plays=False).source
    except ValueError as error:
        raise ValueError(f"{error}; the agents are {', '.join(AGENTS)}") from None
    creator = _creator(source) if isinstance(source, EnvSpec) else source
    yield from _comment(_summary(creator))
    if model := getattr(creator, "arguments_type", None):
        yield from _explained(model)
        return
    registered = source.kwargs if isinstance(source, EnvSpec) else {}
    yield ""
    for key, parameter in inspect.signature(creator).parameters.items():
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            value = registered.get(key, parameter.default)
            yield f"{key} (required)" if value is parameter.empty else f"{key} = {_text(value)}"
    if manual := inspect.cleandoc(creator.__doc__ or "").partition("## Arguments")[2]:
        yield manual.partition("\n## ")[0]


def _creator(spec: EnvSpec) -> Any:
    point = spec.entry_point
    return load_env_creator(point) if isinstance(point, str) else point


def _explained(model: type[Settings]) -> Iterator[str]:
    """Each field with its default, after a comment of its meaning and what it allows."""
    meanings, schema = _field_docstrings(model), model.model_json_schema()["properties"]
    for name, field in model.model_fields.items():
        yield ""
        yield from _comment(f"{meanings.get(name, '')} {_allowed(schema[name])}")
        if isinstance(field.default, Settings):
            yield f"{name} = {{}}"
        else:
            yield (
                f"{name} (required)" if field.is_required() else f"{name} = {_text(field.default)}"
            )


def _field_docstrings(model: type[Settings]) -> dict[str, str]:
    """Python keeps no string that follows a field, so they are read from the source."""
    found = {}
    for owner in reversed(model.__mro__[: model.__mro__.index(Settings)]):
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = text
    return found


def _allowed(schema: dict[str, Any]) -> str:
    form = schema.get("anyOf", [schema])[0]
    bounds = [f"{words} {form[key]:,.10g}" for key, words in _BOUNDS.items() if key in form]
    text = ", ".join(map(_text, form.get("enum", ()))) or " ".join(bounds)
    return text and f"({text})"


def _summary(code: Any) -> str:
    """The first paragraph of its docstring."""
    text = re.sub(r"(?m)^#.*", "", inspect.cleandoc(code.__doc__ or ""))
    return " ".join(text.strip().partition("\n\n")[0].split())


def _comment(text: str) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), 100, initial_indent="# ", subsequent_indent="# ")


def _text(value: Any) -> str:
    return json.dumps(value, default=repr, skipkeys=True)
