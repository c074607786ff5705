"""Makes the errors of pydantic and libyaml translatable. In English, their own wording is kept."""

from pydantic_core import ErrorDetails

from botmux.messages import Lazy, terms

# By an error's type, or by its first word where several types differ only for programmers.
_FAULTS = {
    "missing": Lazy("Field required"),
    "extra_forbidden": Lazy("Extra inputs are not permitted"),
    "json_invalid": Lazy("Invalid JSON: {error}"),
    "literal_error": Lazy("Input should be {choices:or}"),
    "greater_than": Lazy("Input should be greater than {gt}"),
    "greater_than_equal": Lazy("Input should be greater than or equal to {ge}"),
    "less_than": Lazy("Input should be less than {lt}"),
    "less_than_equal": Lazy("Input should be less than or equal to {le}"),
    "finite_number": Lazy("Input should be a finite number"),
    "too_short": Lazy("Input should have at least {min_length} {min_length:item|items}"),
    "too_long": Lazy("Input should have at most {max_length} {max_length:item|items}"),
    "string_too_short": Lazy("String should have at least {min_length} {min_length:character|characters}"),
    "string_too_long": Lazy("String should have at most {max_length} {max_length:character|characters}"),
    "string_pattern_mismatch": Lazy("String should match pattern '{pattern}'"),
    "unknown_step": Lazy("a step is `end` or `handoff`, or has one of the keys {keys}."),
    "string": Lazy("Input should be a valid string"),
    "int": Lazy("Input should be a valid integer"),
    "float": Lazy("Input should be a valid number"),
    "decimal": Lazy("Input should be a valid number"),
    "bool": Lazy("Input should be a valid boolean"),
    "list": Lazy("Input should be a valid list"),
    "tuple": Lazy("Input should be a valid list"),
    "dict": Lazy("Input should be a valid dictionary"),
    "model": Lazy("Input should be a valid dictionary"),
    "datetime": Lazy("Input should be a valid datetime"),
    "url": Lazy("Input should be a valid URL"),
}
_YAML_FAULTS = terms(
    Lazy("could not find expected ':'"),
    Lazy("did not find expected ',' or ']'"),
    Lazy("did not find expected '-' indicator"),
    Lazy("did not find expected key"),
    Lazy("did not find expected node content"),
    Lazy("found a tab character that violates indentation"),
    Lazy("found character that cannot start any token"),
    Lazy("found undefined alias"),
    Lazy("found unexpected end of stream"),
    Lazy("found unknown escape character"),
    Lazy("mapping values are not allowed in this context"),
    Lazy("block sequence entries are not allowed in this context"),
    Lazy("did not find expected ',' or '}}'"),
)


class _Fault(Lazy):
    def __init__(self, english: str, known: Lazy, **values: object) -> None:
        super().__init__(known.template, **values)
        self._english = english

    def worded(self, language: str) -> str:
        return self._english if language == "en" else super().worded(language)


def validation_fault(error: ErrorDetails) -> str:
    kind, values = error["type"], error.get("ctx", {})
    if kind == "value_error":
        return str(values["error"])
    known = _FAULTS.get(kind) or _FAULTS.get(kind.partition("_")[0]) or Lazy("Input is not valid ({kind})")
    return str(_Fault(error["msg"], known, **values, kind=kind, choices=values.get("expected", "").split(" or ")))


def yaml_fault(problem: str | None) -> str:
    return str(_YAML_FAULTS.get(problem or "", problem))
