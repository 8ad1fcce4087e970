"""A lazy evaluator. Values never change, so only what reaches a prompt is ever worked out."""
