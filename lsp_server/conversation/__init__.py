"""Conversations: one model for the messages of any API or agent, what they cost, and what their tools do."""
