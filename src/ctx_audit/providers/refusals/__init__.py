"""Requests that a provider answers with 400. Each check rests on the vendor's documentation or a reported error."""
