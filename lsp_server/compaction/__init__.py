"""Compaction: a long conversation becomes the user's words, a hand-over note and the recent steps."""
