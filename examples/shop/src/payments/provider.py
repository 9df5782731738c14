"""A fake payment provider."""
