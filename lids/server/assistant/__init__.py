"""What `lids mcp` offers an assistant. See docs/assistants.md."""
