"""The ways in which providers and frameworks write messages, tools and usage."""
