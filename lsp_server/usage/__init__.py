"""/context: what fills the window, and what to do about it."""
