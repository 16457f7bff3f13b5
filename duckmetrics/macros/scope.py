"""Names for values in a SQL expression. Its only variables are those of lambdas."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count

from ..language import operations as ops
from ..language.expression import Expr, node

type Step[Key] = Callable[[dict[Key, str]], Mapping[Key, str]]  # values made from earlier ones
type Body[Key] = Callable[[dict[Key, str]], str]

_SLOT = ops.Operation("slot")
CHECKED = "checked"  # names a value that nothing reads, and that is worked out for its error


class Scope:
    """Makes lambdas. A macro's lambda variable would capture a caller's of the same name."""

    def __init__(self, label: str = "") -> None:
        self._names = (f"_dm{label}{number}" for number in count(1))

    def each(self, values: str, body: Callable[[str], str], verb: str = "list_transform") -> str:
        name = next(self._names)
        return f"{verb}({values}, lambda {name}: {body(name)})"

    def each_at(
        self, values: str, body: Callable[[str, str], str], verb: str = "list_transform"
    ) -> str:
        first, second = next(self._names), next(self._names)
        return f"{verb}({values}, lambda {first}, {second}: {body(first, second)})"

    def let[Key](
        self, values: Mapping[Key, str], body: Body[Key], steps: Sequence[Step[Key]] = ()
    ) -> str:
        """Work out each value once, however often the steps and the body name it."""
        return self.single(values, steps, body) + "[1]"

    def single[Key](
        self, values: Mapping[Key, str], steps: Sequence[Step[Key]], body: Body[Key]
    ) -> str:
        """The same in a list of one, for a chain to go on from."""
        if len(values) == 1:
            [(key, value)] = values.items()
            return self.chain(f"[{value}]", lambda name: {key: name}, steps, body)
        fields = {key: as_field(value) for key, value in values.items()}
        (_, start), *lambdas = self._lambdas(lambda _: {}, [lambda _: fields, *steps], body)
        return _transformed(f"[{start}]", lambdas)

    def chain[Key](
        self,
        elements: str,
        unpack: Callable[..., dict[Key, str]],
        steps: Sequence[Step[Key]],
        body: Body[Key],
        placed: bool = False,
    ) -> str:
        """The body for each of the elements, once the steps have added their values to its own.

        `unpack` takes an element, and if `placed` its place too.

        Steps are chained, not nested, because DuckDB 2.0 takes twice as long to plan a query for
        each lambda inside another.
        """
        place = [next(self._names)] if placed else []
        (name, first), *later = self._lambdas(lambda name: unpack(name, *place), steps, body)
        return _transformed(elements, [(", ".join([name, *place]), first), *later])

    def _lambdas[Key](
        self, unpack: Callable[[str], dict[Key, str]], steps: Sequence[Step[Key]], body: Body[Key]
    ) -> list[tuple[str, str]]:
        """A variable and a body for each. One hands the next a struct of what is still needed."""
        names = [next(self._names) for _ in range(len(steps) + 1)]
        bound, structs = unpack(names[0]), []
        for step, name in zip(steps, names[1:], strict=True):
            carried = {key: value for key, value in bound.items() if _label(key) != CHECKED}
            values = {**carried, **step(bound)}
            fields = labels(values)
            structs.append({fields[key]: value for key, value in values.items()})
            bound = {key: f"{name}['{field}']" for key, field in fields.items()}
        bodies = [body(bound)]
        for struct, name in zip(structs[::-1], names[::-1], strict=False):
            needed = [f for f in struct if f == CHECKED or f"{name}['{f}']" in bodies[0]] or struct
            bodies.insert(0, packed({field: struct[field] for field in needed}))
        return list(zip(names, bodies, strict=True))


def slot(name: str) -> Expr:
    """A key for a value that the SQL needs, and that no argument of a formula can be taken for."""
    return node(_SLOT, detail=name)


def packed(fields: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"'{name}': {value}" for name, value in fields.items()) + "}"


def as_field(value: str) -> str:
    """In a correlated subquery, DuckDB 1.x loses the name of a field that is a bare macro call."""
    is_safe = value.startswith(("CASE", "CAST", "TRY_CAST", "coalesce", "(", "has_", "NULL"))
    return value if is_safe else f"CASE WHEN true THEN {value} END"


def labels[Key](keys: Iterable[Key]) -> dict[Key, str]:
    """A name for each, which says what it is."""
    found, seen = {}, Counter[str]()
    for key in keys:
        label = _label(key).replace(" ", "_")
        seen[label] += 1
        found[key] = label if seen[label] == 1 else f"{label}_{seen[label]}"
    return found


def _label(key: object) -> str:
    if not isinstance(key, Expr):
        return str(key)
    if key.op is ops.GIVEN:
        return f"has_{key.detail}"
    if isinstance(key.detail, str):
        return key.detail
    if [arg.op for arg in key.args] == [ops.ARGUMENT] and not isinstance(key.op, ops.Arithmetic):
        return f"{key.op.name}_{key.args[0].detail}"
    return "part" if isinstance(key.op, ops.Arithmetic) else key.op.name


def _transformed(elements: str, lambdas: Sequence[tuple[str, str]]) -> str:
    (name, body), *later = lambdas
    calls = (f".list_transform(lambda {name}: {body})" for name, body in later)
    return f"list_transform({elements}, lambda {name}: {body}){''.join(calls)}"
