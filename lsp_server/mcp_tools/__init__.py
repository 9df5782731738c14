"""MCP servers: what their tools cost, and asking them when the user says so."""
