"""The forms in which models read tools, and the cost of images."""

import pytest

from ctx_audit.model import Media, Tool, to_json
from ctx_audit.providers.framing import images
from ctx_audit.providers.framing.python_stub import stub
from ctx_audit.providers.framing.typescript import declaration
from ctx_audit.providers.models import resolve_model

STOP = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
SCHEMA = {
    "type": "object",
    "$defs": {"Stop": STOP},
    "properties": {
        "mode": {"enum": ["rail", "road"], "description": "How to travel"},
        "stops": {"type": "array", "items": {"$ref": "#/$defs/Stop"}},
        "seats": {"type": "integer", "default": 1},
    },
    "required": ["mode", "stops"],
}
TOOL = Tool("plan_trip", "Plan a trip.\n\n  Books nothing.", to_json(SCHEMA))


def test_typescript():
    assert declaration(TOOL).splitlines()[2:] == [
        "// Plan a trip.",
        "// Books nothing.",
        "type plan_trip = (_: {",
        "// How to travel",
        'mode: "rail" | "road",',
        "stops: Array<{ city: string }>,",
        "seats?: number, // default: 1",
        "}) => any",
    ]


@pytest.mark.parametrize(
    ("field", "lines"),
    [
        ({"type": "integer", "minimum": 0, "format": "uint8"}, ["a?: number, // minimum: 0"]),
        ({"type": "string", "default": "x", "pattern": "^x"}, ['a?: string, // default: "x", pattern: /^x/']),
        ({"anyOf": [{"type": "string"}, {"type": "null"}], "default": None}, ["a?: string | null, // default: null"]),
        ({"type": "string", "nullable": True, "title": "A"}, ["// A", "a?: string | null,"]),
        (
            {"type": ["string", "null"], "description": "Why"},
            ["// Why", "a?:", "// Why", " | string", "// Why", " | null", ","],
        ),
        ({"type": "array", "items": {"type": "string", "title": "B"}}, ["a?: Array<", "// B", "string", ">,"]),
        (
            {"type": "object", "additionalProperties": {"type": "string"}, "examples": [{}]},
            ["// Examples:", "// - {}", "a?: { [key: string]: string },"],
        ),
    ],
)
def test_typescript_of_a_field(field, lines):
    assert declaration(Tool("f", "", to_json({"properties": {"a": field}}))).splitlines()[3:-1] == lines


def test_python():
    lines = stub(TOOL).splitlines()
    assert lines[:2] == ["@dataclasses.dataclass(kw_only=True)", "class PlanTripStops:"]
    start = lines.index("def plan_trip(")
    assert lines[start + 1 : start + 5] == [
        "    mode: Literal['rail', 'road'],",
        "    stops: list[PlanTripStops],",
        "    seats: int | None = 1,",
        ") -> dict:",
    ]


@pytest.mark.parametrize("render", [declaration, stub])
def test_recursive_and_exploding_references_end(render):
    levels = {str(n): {"properties": {side: {"$ref": f"#/$defs/{n + 1}"} for side in "abc"}} for n in range(30)}
    for schema in ({"properties": {"next": {"$ref": "#"}}}, {"$ref": "#/$defs/0", "$defs": levels}):
        assert 20 < len(render(Tool("walk", "", to_json(schema)))) < 5_000_000


def image(width, height, detail=""):
    return Media("image", "digest", width=width, height=height, detail=detail)


@pytest.mark.parametrize(
    ("model", "picture", "tokens"),
    [
        ("gpt-4o", image(1024, 1024), 765),
        ("gpt-4o", image(2048, 4096), 1105),
        ("gpt-4o", image(4096, 8192, "low"), 85),
        ("gpt-4o", image(None, None, "low"), 85),
        ("gpt-4o", image(1, 100_000), 85 + 4 * 170),
        ("gpt-5-mini", image(1800, 2400), 1744),  # 1,452 patches
        ("gpt-5.6-sol", image(3200, 3200), 12_001),
        ("gpt-5.6-sol", image(3200, 3200, "high"), 3001),
    ],
)
def test_openai_images(model, picture, tokens):
    assert images.openai_image(resolve_model(model), picture) == tokens


def test_claude_shrinks_large_images_by_generation():
    old, new = resolve_model("claude-sonnet-4-6"), resolve_model("claude-opus-5")
    assert images.claude_image(old, image(1000, 1000)) == 36 * 36
    assert 1450 < images.claude_image(old, image(4000, 3000)) <= 1568
    assert 4600 < images.claude_image(new, image(4000, 3000)) <= 4784


def test_gemini_images():
    assert images.tiled_gemini_image(image(300, 300)) == 258
    assert images.tiled_gemini_image(image(640, 480)) == 5 * 258
    assert images.gemini_image(resolve_model("gemini-2.5-pro"), image(640, 480)) == 258
    assert images.gemini_image(resolve_model("gemini-3-pro"), image(500, 500)) == 33 * 33
    assert images.gemini_image(resolve_model("gemini-3-pro"), image(500, 500, "MEDIA_RESOLUTION_LOW")) == 16 * 16
