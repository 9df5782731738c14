"""The chat: its protocol, store, tools, commands and turn loop. The server owns it; a panel only draws it."""
