"""JSON text as Go writes it."""

_HTML = ((b"<", b"\\u003c"), (b">", b"\\u003e"), (b"&", b"\\u0026"))
_LINE_ENDS = (("\u2028".encode(), b"\\u2028"), ("\u2029".encode(), b"\\u2029"))


def escaped(text: bytes) -> bytes:
    """These characters can only stand within strings, so the text need not be parsed."""
    for plain, escape in _HTML if text.isascii() else _HTML + _LINE_ENDS:
        if plain in text:
            text = text.replace(plain, escape)
    return text
