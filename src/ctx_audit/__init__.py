"""Audit and lint what LLM applications put in the context window."""

__version__ = "0.1.0"
