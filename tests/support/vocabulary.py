"""The vocabulary as tiktoken publishes it."""

import base64

from lsp_server.tokens import sorted_tokens, vocabulary


def tiktoken_file():
    tokens = map(vocabulary.encoding().decode_single_token_bytes, range(sorted_tokens.SIZE))
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens))
