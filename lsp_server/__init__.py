"""Tare: what coding agents load on every request, what they drop, and what it costs."""

__version__ = "0.1.0"
