"""Results that an agent gets as the user's messages."""

import pytest
from support import report, write

pytestmark = pytest.mark.usefixtures("project")
RAIN = "It rains in Oslo, and the wind comes from the west. " * 20


def request(*texts):
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return {"model": "gpt-4o", "messages": messages}


def components(body):
    return report("budget", write("one.json", body))["contexts"][0]["tokens"]["components"]


@pytest.mark.parametrize(
    "result", [f"Observation: {RAIN}", f"<tool_response>\n<documents>\n{RAIN}\n</documents>\n</tool_response>"]
)
def test_a_labelled_result_is_a_tool_result_and_the_question_stays_the_current_message(result):
    bodies = [request("Weather?"), request("Weather?", "Action: weather[Oslo]", result)]
    found = components(bodies[1])
    assert found["tool_results"] > 200
    assert found["user"] == components(bodies[0])["user"]
    assert report("budget", write("log.jsonl", bodies))["contexts"][0]["growth"]["points"][-1]["components"] == found


@pytest.mark.parametrize("texts", [[f"Observation: {RAIN}"], ["Weather?", "Where?", f"My observation: {RAIN}"]])
def test_a_label_counts_only_at_the_start_of_an_answer_to_a_reply(texts):
    assert "tool_results" not in components(request(*texts))
