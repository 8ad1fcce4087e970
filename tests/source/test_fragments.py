"""Clocks in prompt text that no call is seen to send."""

import pytest
from support import report, write

CLOCK = "from datetime import datetime\n"


def cache_findings(files):
    write("app.py", "client.messages.create(system='Answer briefly.', messages=[])\n")
    for path, text in files.items():
        write(path, text)
    return [finding for finding in report(".")["findings"] if finding["rule"].startswith("cache/")]


@pytest.mark.parametrize("padding", ["", "#" * 500_000], ids=["small project", "large project"])
@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("prompts/clock.py", CLOCK + '@section\ndef clock(): return f"The current time is {datetime.now()}"'),
        ("prompts/clock.py", CLOCK + '\nLINE = "Today is " + datetime.now().strftime("%A")'),
        ("state.py", CLOCK + 'def prompt_context():\n    return {"date": datetime.now(), "os": "linux"}'),
        ("chat.py", CLOCK + "def header_prompt():\n    return RichTemplate(TEXT, day=datetime.now().date())"),
        ("fill.py", CLOCK + 'def fill(prompt):\n    return prompt.replace("{{now}}", str(datetime.now()))'),
        ("system.ts", "export function environment() {\n\n  return [`Today's date: ${new Date().toDateString()}`]; }"),
    ],
)
def test_a_clock_that_cannot_be_followed_to_a_call_is_a_note(project, path, code, padding):
    [finding] = cache_findings({path: code, "padding.py": padding})
    assert finding["severity"] == "note"
    assert "may be part of the prefix" in finding["message"]
    assert (path, 3) in {(at["path"], at["line"]) for at in finding["locations"]}


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("prompts.py", 'logger.info(f"The current time is {datetime.now()}")'),
        ("prompts.py", '@tool\ndef clock():\n    return f"The current time is {datetime.now()}"'),
        ("prompts.py", 'def example(time):\n    return f"The current time is {time}"'),
        ("prompts.py", 'def zone():\n    return f"The current timezone is {datetime.now().astimezone()}"'),
        ("prompts.py", 'def build_state_user_message():\n    return f"The current time is {datetime.now()}"'),
        ("banner.py", 'def banner():\n    return f"Today is {datetime.now()}"'),
        (
            "prompts.py",
            'def ask():\n    turn = {"role": "user", "content": f"The current time is {datetime.now()}"}\n'
            '    client.messages.create(system="Help the user.", messages=[turn])',
        ),
    ],
)
def test_a_clock_that_goes_elsewhere_is_left_alone(project, path, code):
    assert cache_findings({path: CLOCK + code}) == []
