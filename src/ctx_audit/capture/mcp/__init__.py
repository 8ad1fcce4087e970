"""Asks MCP servers for their tools."""
