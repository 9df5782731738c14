"""Counting tokens as each model does."""
