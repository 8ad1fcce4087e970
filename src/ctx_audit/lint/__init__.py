"""The rule API, and the text analysis that rules share."""
