"""Getting contexts from running programs: recorded requests and the tools of MCP servers."""
