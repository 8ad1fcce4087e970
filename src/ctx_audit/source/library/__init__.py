"""What the evaluator knows about built-in functions and common libraries."""
