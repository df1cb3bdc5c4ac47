"""Options as they are typed on the command line, turned into the keywords that the library takes, and back."""

from collections.abc import Mapping
from typing import Any

from regreport.errors import InputError
from regreport.settings.declared import OPTIONS
from regreport.settings.values import by_model
from regreport.wording import words


def as_options(given: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed, in the form that the library takes."""
    options = {}
    for name, value in given.items():
        option = OPTIONS[name]
        if not value:
            continue
        if option.from_texts:
            value = option.from_texts(value, f"{option.flag} {option.placeholder}")
        elif option.placeholder and not option.repeated:
            if len(set(value)) > 1:
                raise InputError(f"{option.flag} is given more than once. It takes one value.")
            value = value[0]
        options[name] = value
    return options


def as_arguments(options: Mapping[str, Any]) -> list[str]:
    """The options as they would be typed.

    >>> as_arguments({"all_features": True, "intervals": {"a": {0.9: ["lo", "hi"]}}, "author": "Ann"})
    ['--all-features', '--interval', 'a:0.9=lo,hi']
    """
    arguments = []
    for name, value in options.items():
        if name not in OPTIONS or value is None or value is False:
            continue
        flag = OPTIONS[name].flag
        texts = _typed(value, ":" if OPTIONS[name].from_texts is by_model else "=")
        texts = texts if OPTIONS[name].repeated else [",".join(texts)]
        arguments += [flag] if value is True else [part for text in texts for part in (flag, text)]
    return arguments


def _typed(value: Any, separator: str = "=") -> list[str]:
    if not isinstance(value, Mapping):
        return [words.shorten(str(item), 300) for item in (value if isinstance(value, list | tuple) else [value])]
    texts = []
    for key, item in value.items():
        if isinstance(item, Mapping):
            texts += [f"{key}:{text}" if key else text for text in _typed(item)]
        else:
            texts.append(f"{key}{separator if key != '' else ''}{','.join(_typed(item))}")
    return texts
