"""Generated models with loops and arrays, compiled and also interpreted in the obvious way."""

import math
import operator
import os
import random

import numpy as np
import pytest

from ppl.errors import ModelError, Source
from ppl.graph.loops import PASS_LIMIT
from ppl.syntax import parse, tree

SAMPLES = 6
NAN = math.nan
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "<": operator.lt}


class Interpreter:
    """One sample. An array is a dict, and whatever is undefined is NaN."""

    def __init__(self, die, sample):
        self.die, self.sample, self.results, self.undefined = die, sample, {}, False

    def run(self, statements, names, passes=()):
        for line in statements:
            if isinstance(line, tree.For):
                self.loop(line, names, passes)
            elif isinstance(line, tree.Report):
                places = "".join(f"[{self.value(x, names):g}]" for x in line.label.positions)
                self.results[line.label.name.text + places] = self.value(line.value.items[0], names)
            elif isinstance(line, tree.Draw):
                (target,) = line.targets
                mean = self.value(line.law.items[0], names)
                self.define(target, mean + self.die(target.name.text, passes, self.sample), names)
            else:
                self.define(line.target, self.value(line.value, names), names)

    def define(self, target, value, names):
        self.undefined |= value != value
        if target.position is None:
            names[target.name.text] = value
        else:
            names.setdefault(target.name.text, {})[self.value(target.position, names)] = value

    def loop(self, line, names, passes):
        for inner in line.body:
            for target in getattr(inner, "targets", [getattr(inner, "target", None)]):
                if target and target.position and target.position.span.text != "0":
                    names.setdefault(target.name.text, {})
        for position, index in enumerate(self.range(line.range, names)):
            local = {**names, line.variable.text: index}
            self.run(line.body, local, (*passes, position))
            if line.until and self.value(line.until, local):
                break

    def range(self, node, names):
        first, last = (self.value(end, names) for end in (node.first, node.last))
        return range(int(first), int(min(last, PASS_LIMIT)) + 1)

    def elements(self, node, names):
        """Those of a function's argument; None if a slice reaches outside its array."""
        if isinstance(node, tree.Generator):
            indices = self.range(node.range, names)
            return [self.value(node.element, {**names, node.variable.text: i}) for i in indices]
        if isinstance(node, tree.Index):
            array, indices = self.value(node.head, names), self.range(node.items[0], names)
            return [array[i] for i in indices] if all(i in array for i in indices) else None
        array = self.value(node, names)
        return [array[i] for i in sorted(array)]

    def call(self, name, values):
        if values is None or (not values and name in ("min", "max", "mean", "last")):
            return NAN
        if name == "sort":
            ordered = [NAN] * len(values) if np.isnan(values).any() else sorted(values)
            return dict(enumerate(ordered, 1))
        return float({"len": len, "last": lambda v: v[-1]}.get(name, getattr(np, name, 0))(values))

    def value(self, node, names):
        match node:
            case tree.Number():
                return node.value
            case tree.Name():
                return names[node.text]
            case tree.List():
                return {i: self.value(item, names) for i, item in enumerate(node.items, 1)}
            case tree.Index():
                return self.value(node.head, names).get(self.value(node.items[0], names), NAN)
            case tree.Call():
                return self.call(node.head.text, self.elements(node.items[0], names))
            case tree.Conditional():
                for condition, value in reversed(node.branches):
                    if test := self.value(condition, names):
                        return NAN if math.isnan(test) else self.value(value, names)
                return self.value(node.otherwise, names)
        result, *others = (self.value(operand, names) for operand in node.operands)
        for sign, other in zip(node.operators, others, strict=True):
            result = NAN if math.isnan(result + other) else float(SIGNS[sign](result, other))
        return result


class Writer:
    """Writes a random model. Indices and ranges are always defined; elements need not be."""

    def __init__(self, seed):
        self.rng, self.serial = random.Random(seed), 0
        self.pick = lambda *options: self.rng.choice(options)

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def index(self, counters):
        if counters and self.rng.random() < 0.7:
            return self.pick(*counters, counters[-1]) + self.pick("", "", "-1", "-1", "-2", "+1")
        return self.pick("1", "1", "2", "3", "n", "k+1")

    def span(self, arrays, counters):
        ends = ["3", "4", "4", "n", "n+1", *(f"len({a})" for a in arrays[-2:])]
        ends += [c + shift for c in counters[-2:] for shift in ("", "-1")]
        return f"{self.pick('1', '1', '1', '1', '2', '0', 'k', *counters[-1:])}..{self.pick(*ends)}"

    def formula(self, scalars, arrays, counters, depth=2):
        def part(more=()):
            return self.formula(scalars, arrays, [*counters, *more], depth - 1)

        array, total = (
            self.pick(*arrays, *arrays[-2:]),
            self.pick("sum", "sum", "max", "min", "mean"),
        )
        match self.rng.randrange(4 if depth == 0 else 13):
            case 0 | 1:
                return self.pick("1", "2", *scalars, *counters)
            case 2 | 3 | 4:
                return f"{array}[{self.index(counters)}]"
            case 5 | 6 | 7:
                return f"({part()} {self.pick('+', '+', '-')} {part()})"
            case 8:
                test = self.pick(part(), self.index(counters))
                return f"(if {test} < 2 then {part()} else {part()})"
            case 9:
                return self.pick(
                    f"{total}({array})",
                    f"last({array})",
                    f"len({array})",
                    f"sort({array})[{self.index(counters)}]",
                )
            case 10 | 11:
                return f"{total}({array}[{self.span([array], counters)}])"
        counter = self.fresh("g")
        return f"{total}({part([counter])} for {counter} in {self.span(arrays, counters)})"

    def loop(self, scalars, arrays, counters, reports):
        """A loop's text. The arrays it fills are added to `arrays`."""
        counter, new = self.fresh("i"), [self.fresh("a") for _ in range(self.pick(1, 1, 2))]
        last = self.pick("4", "4", "4", "3", "20", "n", f"len({arrays[-1]})", *counters[-1:])
        until = self.rng.random() < 0.2
        reports = reports and not until and last in ("3", "4")
        first, shift = self.pick((1, ""), (1, ""), (1, ""), (0, "+1"), (2, "-1"))
        head = [f"{a}[0] = {self.pick('1', *scalars)}" for a in new if self.rng.random() < 0.7]
        counters, scalars, roll = [*counters, counter], list(scalars), self.fresh("z")
        body, seen = [f"{roll} ~ Normal(0, 1)"], [*arrays, *new]
        scalars.append(roll)
        if len(counters) < 3 and self.rng.random() < 0.25:
            body.append(self.loop(scalars, seen, counters, reports))
        for array in new:
            formula = self.formula(scalars, seen, counters, self.pick(1, 2))
            formula = self.pick(formula, formula, f"{roll} + {formula}", roll)
            body.append(
                self.pick(
                    f"{{}} = {formula}", f"{{}} ~ Normal({roll}, 1)", f"{{}} = {formula}"
                ).format(f"{array}[{counter}{shift}]")
            )
        if reports and self.rng.random() < 0.3:
            label = f"{self.fresh('c')}[{', '.join(counters)}]"
            body.append(f"estimate {label} = E[{roll} + {self.formula(scalars, seen, counters)}]")
        tail = f" until 2 < {roll}" if until else ""
        lines = [*head, f"for {counter} in {first}..{last} {{", *body, "}" + tail]
        if last == "n" and first == 1 and not until and self.rng.random() < 0.5:
            formula = self.formula(scalars[:-1], [*arrays, new[0]], counters, 1)
            lines.append(f"for {counter} in n+1..6 {{ {new[0]}[{counter}] = {formula} }}")
        elif last == "4" and first == 1 and not until and self.rng.random() < 0.3:
            formula = self.formula(scalars[:-1], [*arrays, new[0]], counters, 1)
            lines.append(f"for {counter} in 5..8 {{ {new[0]}[{counter}] = {formula} }}")
        arrays += new
        return "\n".join(lines)

    def model(self):
        scalars, arrays = ["n", "k"], ["fixed", "mixed"]
        lines = [
            "n ~ Normal(0, 1); k ~ Normal(0, 1); fixed = [3, 1, 4, 1, 5]; mixed = [n, 2, k, 7]"
        ]
        lines += [self.loop(scalars, arrays, [], True) for _ in range(self.pick(1, 2, 3))]
        lines += [f"estimate t{a} = E[sum({a})]" for a in arrays[2:]]
        lines += [f"estimate q{j} = E[n + {self.formula(scalars, arrays, [])}]" for j in range(3)]
        return "\n".join(lines)


class OutOfOrder(Writer):
    """Fills the elements 1..12 of one array backwards or in strides."""

    LAYOUTS = (
        [("1..12", "13-i")],
        [("1..6", "2*i-1", "2*i")],
        [("1..6", "2*i"), ("0..5", "2*i+1")],
        [("1..6", "i", "13-i")],
        [("1..4", "3*i", "15-3*i-1", "3*i-2")],
        [("1..4", "13-i"), ("1..4", "i"), ("1..2", "9-2*i", "2*i+4")],
    )

    def model(self):
        lines = ["n ~ Normal(0, 1); k ~ Normal(0, 1); a[0] = 3; a[13] = n"]
        for passes, *indices in self.pick(*self.LAYOUTS):
            lines.append(f"for i in {passes} {{ {(roll := self.fresh('z'))} ~ Normal(0, 1)")
            for index in indices:
                near = self.pick(*indices) + self.pick("-1", "+1", "-2", "+2", "-3")
                read = self.pick(f"a[{near}]", f"(if i < 2 then k else a[{near}])", "i", "a[n]")
                lines.append(f"a[{index}] = {roll} + {self.pick(read, 'i')}")
            lines.append("}")
        lines += [f"estimate q{j} = E[n + {self.formula(['n'], ['a'], [])}]" for j in range(4)]
        return "\n".join(lines)


@pytest.mark.parametrize("writer", [Writer, OutOfOrder])
@pytest.mark.parametrize("batch", range(int(os.environ.get("PPL_FUZZ_BATCHES", "6"))))
def test_compiled_models_agree_with_the_interpreter(writer, batch, build, die, rolled):
    compared = 0
    for seed in range(50 * batch, 50 * batch + 50):
        text = writer(seed).model()
        statements, _ = parse(Source("m", text))
        samples = [Interpreter(die, sample) for sample in range(SAMPLES)]
        for sample in samples:
            sample.run(statements, {})
        expected = {label: [s.results[label] for s in samples] for label in samples[0].results}
        try:
            queries = build(text).scenarios[0].queries
        except ModelError as error:
            assert any(word in error.message for word in ("range", "undefined", "before")), text
            assert (
                any(sample.undefined for sample in samples) or np.isnan([*expected.values()]).any()
            ), f"{error}\n{text}"
            continue
        found = rolled([query.statistics[0].values[0] for query in queries], SAMPLES)
        assert {query.label for query in queries} == expected.keys()
        for query, row in zip(queries, found, strict=True):
            np.testing.assert_allclose(
                row, expected[query.label], 1e-9, 1e-9, err_msg=f"{seed} {query.label}\n{text}"
            )
            compared += np.isfinite(row).sum()
    assert compared > 200
