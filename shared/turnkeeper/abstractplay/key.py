"""The key that the site signs its webhooks with."""

import base64
import re

SITE_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINBTbzcpb7MaQM3TIFzsS8YmPqqT2y+/fJgevp20lzLm"
# How every ssh-ed25519 key begins, in base64: the key's type and the length of what follows.
SSH_KEY = re.compile(r"AAAAC3NzaC1lZDI1NTE5AAAAI[A-Za-z0-9+/]{43}")


def raw_key(text: str) -> bytes:
    """Reads the one-line form, and the wrapped RFC 4716 form that the site publishes."""
    if not (found := SSH_KEY.search("".join(text.split()))):
        raise ValueError("expected a key like 'ssh-ed25519 AAAA...'")
    return base64.b64decode(found[0])[-32:]
