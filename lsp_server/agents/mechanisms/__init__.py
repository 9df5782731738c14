"""Ways of loading that several agents share. Nothing here knows which agent it serves."""
