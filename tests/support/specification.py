"""Checks requests against Elastic's published API specification, since no Elasticsearch runs in the tests."""

import json
import os
import re
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.relay import Relay

BUILTINS = {"string": str, "number": (int, float), "boolean": bool, "null": type(None)}
SAMPLE = 20  # Of a bulk request's actions, or a list's plain values. The rest come from the same code.


class Mismatch(Exception):
    def __init__(self, where, problem):
        super().__init__(f"{'.'.join(where)}: {problem}")
        self.depth = len(where)


def key_of(name):
    return name["namespace"], name["name"]


def pattern_of(path):
    """No index's name starts with an underscore."""
    return re.compile(re.sub(r"\{.*?}", "[^/]+", path.replace("{index}", "[^_/][^/]*")))


def instance(namespace, name):
    return {"kind": "instance_of", "type": {"namespace": namespace, "name": name}}


class Specification:
    """One `schema.json`, as the npm package @elastic/request-converter ships it."""

    def __init__(self, path):
        schema = json.loads(path.read_text("utf-8"))
        self.types = {key_of(type_["name"]): type_ for type_ in schema["types"]}
        routes = [(url, endpoint) for endpoint in schema["endpoints"] for url in endpoint["urls"]]
        self.routes = [
            (pattern_of(url["path"]), url["methods"], endpoint)
            for url, endpoint in sorted(routes, key=lambda route: route[0]["path"].count("{"))
        ]
        # Two shorthands that Elasticsearch documents and the specification omits.
        self.types["_types", "ScoreSort"]["shortcutProperty"] = "order"
        self.types["_types.query_dsl", "FunctionScoreQuery"]["properties"] += [
            function
            for function in self.types["_types.query_dsl", "FunctionScoreContainer"]["properties"]
            if function["name"] == "field_value_factor"
        ]

    def check(self, method, target, body):
        """Raise Mismatch unless the endpoint, its parameters and its body are all specified."""
        url = urlsplit(target)
        path = "/".join(unquote(part).replace("/", "_") for part in url.path.split("/"))
        endpoint = next(
            (e for route, methods, e in self.routes if method in methods and route.fullmatch(path)), None
        )
        if endpoint is None:
            raise Mismatch([f"{method} {path}"], "no such endpoint")
        request, where = self.types[key_of(endpoint["request"])], [endpoint["name"]]
        known = request["query"] + self.types["_spec_utils", "CommonQueryParameters"]["properties"]
        for name, _ in parse_qsl(url.query):
            if not any(name == parameter["name"] for parameter in known):
                raise Mismatch(where, f"no parameter {name}")
        if body:
            self._body(request["body"], body, where)

    def _body(self, expected, body, where):
        if where == ["bulk"]:
            lines = map(json.loads, body.split(b"\n", 2 * SAMPLE)[:-1])
            for action in lines:
                self._value(instance("_global.bulk", "OperationContainer"), action, where)
                document = {} if "delete" in action else next(lines, {})
                if "update" in action:
                    self._value(instance("_global.bulk", "UpdateAction"), document, where)
        elif where == ["msearch"]:
            self._value(expected["value"], list(map(json.loads, body.splitlines())), where)
        elif expected["kind"] == "value":
            self._value(expected["value"], json.loads(body), where)
        else:
            self._object({"properties": expected.get("properties", [])}, json.loads(body), where, {})

    def _value(self, expected, value, where, generics=None):
        generics = generics or {}
        match expected["kind"]:
            case "instance_of":
                self._instance(expected, value, where, generics)
            case "array_of":
                _require(isinstance(value, list), where, "a list", value)
                for item in value if value and isinstance(value[0], dict) else value[:SAMPLE]:
                    self._value(expected["value"], item, where, generics)
            case "dictionary_of":
                _require(isinstance(value, dict), where, "an object", value)
                _require(len(value) == 1 or not expected["singleKey"], where, "one field", list(value))
                for name, item in value.items():
                    self._value(expected["value"], item, [*where, name], generics)
            case "literal_value":
                _require(value == expected["value"], where[:-1], expected["value"], value)
            case "union_of":
                self._any_of(expected["items"], value, where, generics)

    def _any_of(self, choices, value, where, generics):
        mismatches = []
        for choice in choices:
            try:
                return self._value(choice, value, where, generics)
            except Mismatch as mismatch:
                mismatches.append(mismatch)
        raise max(mismatches, key=lambda mismatch: mismatch.depth)  # The likeliest to have been meant.

    def _instance(self, expected, value, where, generics):
        namespace, name = key = key_of(expected["type"])
        if key in generics:
            self._value(generics[key][0], value, where, generics[key][1])
        elif namespace == "_builtins":
            _require(isinstance(value, BUILTINS.get(name, object)), where, f"a {name}", value)
        elif type_ := self.types.get(key):  # Else it stands for the user's own document.
            bound = _bind(type_, expected, generics)
            if type_["kind"] == "type_alias":
                self._value(type_["type"], value, where, bound)
            elif type_["kind"] == "enum":
                names = [
                    n for member in type_["members"] for n in (member["name"], *member.get("aliases", ()))
                ]
                text = json.dumps(value) if isinstance(value, bool) else value
                _require(text in names or type_.get("isOpen"), where, f"one of {names}", value)
            else:
                self._object(type_, value, where, bound)

    def _object(self, type_, value, where, generics):
        if (shortcut := type_.get("shortcutProperty")) and not isinstance(value, dict):
            value = {shortcut: value}
        _require(isinstance(value, dict), where, "an object", value)
        fields, others = self._fields(type_, generics)
        for name, (field, _) in fields.items():
            if field["required"] and name == field["name"] and name not in value:
                raise Mismatch(where, f"{name} is missing")
        # The tag first, so that a mapping of another type is told by that and not by its other fields.
        for name in sorted(value, key=lambda name: name != "type"):
            field, bound = fields.get(name) or others or (None, None)
            if field is None:
                raise Mismatch([*where, name], "no such field")
            self._value(field["type"], value[name], [*where, name], bound)

    def _fields(self, type_, generics):
        """The fields by name, inherited ones too, and what a field of any other name must be."""
        fields, others = {}, None
        if parent := type_.get("inherits"):
            parent_type = self.types[key_of(parent["type"])]
            fields, others = self._fields(parent_type, _bind(parent_type, parent, generics))
        for field in type_["properties"]:
            fields |= dict.fromkeys((field["name"], *field.get("aliases", ())), (field, generics))
        for behavior in type_.get("behaviors", ()):
            if behavior["type"]["name"].startswith("AdditionalPropert"):
                others = {"type": behavior["generics"][1]}, generics
        return fields, others


def _bind(type_, use, generics):
    arguments = ((argument, generics) for argument in use.get("generics", ()))
    return dict(zip(map(key_of, type_.get("generics", ())), arguments, strict=False))


def _require(holds, where, expected, value):
    if not holds:
        raise Mismatch(where, f"expected {expected}, not {value!r:.60}")


class Checker(Relay):
    """Passes every request on to the engine, and notes how it departs from each specification in `folder`."""

    def __init__(self, cluster, folder):
        self.specifications = {path.stem: Specification(path) for path in sorted(folder.glob("*.json"))}
        assert self.specifications, f"{folder} holds no specification"
        self.checked = 0
        self.problems = {}  # Each with the first test that met it.
        self._seen = set()
        super().__init__(cluster, self._check)

    def _check(self, call):
        self.calls.clear()
        self.checked += 1
        if (digest := hash((call.method, call.path, call.body))) in self._seen:
            return
        self._seen.add(digest)
        for version, specification in self.specifications.items():
            try:
                specification.check(call.method, call.path, call.body)
            except (Mismatch, ValueError) as mismatch:
                test = os.environ.get("PYTEST_CURRENT_TEST", "")
                self.problems.setdefault(f"Elasticsearch {version}: {mismatch}", test)
