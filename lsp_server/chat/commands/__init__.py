"""Slash commands. Neither they nor their output ever enter the model's context."""
