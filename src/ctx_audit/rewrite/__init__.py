"""Repairs: fix a prompt, compact a request, assemble a call."""
