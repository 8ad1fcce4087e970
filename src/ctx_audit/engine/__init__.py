"""From paths to an audit: discovery, reading, measuring, rules."""
