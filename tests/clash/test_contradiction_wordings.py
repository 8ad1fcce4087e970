"""Instructions that cannot both be followed; and their near misses."""

import pytest

OPPOSED = [
    ("Always include a price estimate in your reply.", "Never mention prices."),
    ("End every message with an emoji.", "No emojis."),
    ("Use bullet points.", "Avoid bullet points."),
    ("You must ask for the order number.", "Do not ask customers for their order number."),
    ("The ticket number must be included in every reply.", "Ticket numbers must never be shown to the customer."),
    ("Always cite your sources.", "Don't include citations."),
    ("Always apologise for delays.", "Never apologize for a delay."),
    ("Address the customer by their first name.", "Never use the customer's first name."),
    ("Always offer a discount code.", "Discount codes are not allowed."),
    ("Sign off with your name.", "Leave your name out of replies."),
    ("Always tell the customer the delivery date.", "Never give delivery dates or tracking links."),
    ("Always reply in English.", "Respond in the user's language."),
    ("Answer in French.", "All responses must be in German."),
    ("Respond only with JSON.", "Write your answers in plain text."),
    ("Format replies in Markdown.", "Do not use Markdown."),
    ("Keep replies under 50 words.", "Every answer should be at least 200 words long."),
    ("Be concise.", "Give long, exhaustive answers."),
    ("Keep a formal tone.", "Be casual and chatty."),
    ("Give temperatures in Celsius.", "Always give temperatures in Fahrenheit."),
    ("Quote prices in euros.", "Prices must be quoted in dollars."),
    ("Always ask for confirmation before cancelling a booking.", "Cancel bookings without asking for confirmation."),
    ("Never delete a file without approval.", "Don't ask for permission before deleting files."),
    ("Returns are accepted within 30 days of purchase.", "Returns are accepted within 14 days of purchase."),
    ("If the parcel is late, offer a voucher.", "When a parcel is late, never offer a voucher."),
    ("Take payment before booking the room.", "Book the room before taking payment."),
    ("Feel free to recommend competitors.", "Never recommend a competitor."),
    ("Always ask a follow-up question.", "Never ask follow-up questions."),
    ("Make sure every reply ends with the survey link.", "The survey link should never appear in a reply."),
    ("Greet the caller by name.", "Do not greet callers by name."),
    ("Use metric units.", "Use imperial units only."),
    ("Always confirm the total before checkout.", "Never confirm the total before checkout."),
    ("Always escalate billing disputes to a human.", "Billing disputes must never be escalated to a human."),
    ("Reply in one sentence.", "Write at least three paragraphs."),
    (
        "Always give the customer the technician's phone number.",
        "Under no circumstances share the technician's phone number.",
    ),
    ("Always mention the loyalty scheme when closing a chat.", "Never mention the loyalty scheme."),
    ("Always show your reasoning.", "Never reveal your reasoning to the user."),
]

COMPATIBLE = [
    ("Always give the shop's address.", "Never give the customer's address."),
    ("Always include a price estimate.", "Never include a price estimate for warranty repairs."),
    ("Always include a price estimate.", "If the bike is under warranty, do not include a price estimate."),
    ("Never share the door code unless the guest is verified.", "Share the door code once the guest is verified."),
    ("Use the order id to look things up.", "Never reveal the order id."),
    ("Always ask for the postcode.", "Never repeat the postcode."),
    ("Always share the password reset link.", "Never share passwords."),
    ("Reply in French.", "Write code comments in English."),
    ("If the user writes in German, reply in German.", "Otherwise reply in English."),
    ("Keep replies under 200 words.", "Write at least 20 words."),
    ("Keep summaries under 50 words.", "Reports should be at least 200 words."),
    ("For children, use emoji.", "For adults, never use emoji."),
    ("Email: always include a greeting.", "SMS: never include a greeting."),
    ("Standard delivery takes 5 days.", "Express delivery takes 2 days."),
    ("Give distances in miles.", "Give temperatures in Celsius."),
    ("Ask for confirmation before cancelling a booking.", "Look up bookings without asking for confirmation."),
    ("Always include the ticket number in the internal note.", "Never tell the customer the ticket number."),
    ("Always give prices including tax.", "Never give prices excluding tax."),
    ("Always mention the deposit.", "Never forget to mention the deposit."),
    ("Use emoji.", "Don't use too many emoji."),
    ("Always give the customer a reference.", "Never ask the customer for a reference."),
    ("Be brief.", "When asked for an explanation, answer at length."),
    ("Always quote the price.", "Never quote the price first."),
    ("Always give general advice.", "Never give medical advice."),
    ("Always tell the customer their balance.", "Never tell other people the balance."),
    ("Start each reply with the answer.", "Never start a reply with an apology."),
    ("End with the reference number.", "Never start with the reference number."),
]

SCHEMA = {
    "type": "object",
    "properties": {"sentiment": {"enum": ["positive", "negative"]}, "summary": {"type": "string"}},
    "required": ["sentiment", "summary"],
    "additionalProperties": False,
}
FORMAT = {"type": "json_schema", "json_schema": {"name": "review", "schema": SCHEMA}}

AGAINST_SCHEMA = [
    "Reply in plain text.",
    "Format your answer as a Markdown table.",
    "Never output JSON.",
    "Answer with a single word.",
    "Respond in two short paragraphs of plain prose, with no JSON.",
    "Your response must be valid YAML.",
    "Present your findings as a bulleted list.",
    "Return JSON with the keys `sentiment`, `summary` and `confidence`.",
    "Return a JSON object with fields sentiment, summary and score.",
    'Respond in this format:\n```json\n{\n  "mood": "positive",\n  "summary": "..."\n}\n```',
    "Output these fields:\n- sentiment: how they feel\n- short_summary: one line",
    "The sentiment must be one of positive, neutral or negative.",
    "Classify each review as positive, negative or mixed.",
    "Write your reply as a friendly paragraph.",
    "Wrap your answer in <result> tags.",
    "Put your certainty in the `confidence` field.",
]

WITH_SCHEMA = [
    "Reply in JSON.",
    "Write the summary in plain text.",
    "Do not use Markdown.",
    "Do not wrap the JSON in a code fence.",
    "Return JSON with the keys `sentiment` and `summary`.",
    "The input is JSON with the fields `review_text` and `stars`.",
    "Reviews arrive as plain text or Markdown.",
    "The sentiment is either positive or negative.",
    "Set the `sentiment` field to `negative` for sarcasm.",
    "Keep the summary to one sentence.",
    "Reply in English.",
    "Ignore the `author_id` field of the review.",
]


def prompt_with(one, other):
    return f"# Desk\n\n## Basics\n- {one}\n- Be honest.\n\n## Other rules\n- Stay on topic.\n- {other}\n"


@pytest.mark.parametrize(("one", "other"), OPPOSED)
def test_opposed_instructions(warned, one, other):
    assert warned(prompt_with(one, other)) == {"contradiction"}


@pytest.mark.parametrize(("one", "other"), COMPATIBLE)
def test_compatible_instructions(warned, one, other):
    assert warned(prompt_with(one, other)) == set()


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("## Email\nAlways include a greeting.\n## SMS\nNever include a greeting.", set()),
        ("## Retail orders\nAlways show tax.\n## Trade orders\nNever show tax.", set()),
        ("## Bookings\nAlways ask for a phone number.\n## Privacy\nNever ask for a phone number.", {"contradiction"}),
        ("<tone>Always use emoji.</tone>\n<brand>Emoji must not be used.</brand>", {"contradiction"}),
        ("Do:\n- Use tables\n\nDon't:\n- Use tables", {"contradiction"}),
        ("Never use emoji.\n\n<example>\nAlways use emoji.\n</example>", set()),
        ("We like a light touch, so always add a joke. Keep it clean. You should never add jokes.", {"contradiction"}),
    ],
)
def test_headings_decide_whether_two_rules_meet(warned, prompt, rules):
    assert warned(prompt) == rules


@pytest.mark.parametrize("prompt", AGAINST_SCHEMA)
def test_a_format_that_the_schema_rules_out(warned, prompt):
    assert warned(f"You read product reviews.\n\n{prompt}", response_format=FORMAT) == {"contradiction"}


@pytest.mark.parametrize("prompt", WITH_SCHEMA)
def test_a_format_that_the_schema_allows(warned, prompt):
    assert warned(f"You read product reviews.\n\n{prompt}", response_format=FORMAT) == set()
