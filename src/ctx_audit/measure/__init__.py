"""Budgets, cache replay, cost and statistics."""
