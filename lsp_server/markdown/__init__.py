"""Markdown and front matter, with offsets. Pure functions of text."""
