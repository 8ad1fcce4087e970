"""Files become contexts: containers unwrap, dialects parse."""
