"""Join the pieces of a streamed field, including fields that we have never heard of."""

from typing import Any

from fivesteps.conversation import Json

_LABELS = ("type", "id", "role", "name", "format", "channel", "model")  # repeated whole in every piece
_TEXTS = ("text", "content", "thinking", "reasoning", "summary", "data", "arguments", "transcript")


def join_fields(whole: Json, piece: Json, nested: bool = False) -> None:
    """Add a piece to what has come so far."""
    for key, value in piece.items():
        so_far = whole.get(key)
        if value is None:
            whole.setdefault(key, None)
        elif key in _LABELS:
            whole[key] = value or so_far or value
        elif nested and key not in _TEXTS and value == so_far:
            continue  # a label that we don't know
        else:
            whole[key] = _joined(so_far, value)


def _joined(so_far: Any, piece: Any) -> Any:
    if not so_far:
        so_far = [] if isinstance(piece, list) else None
    if isinstance(so_far, str) and isinstance(piece, str):
        return so_far + piece
    if isinstance(so_far, dict) and isinstance(piece, dict):
        join_fields(so_far, piece, nested=True)
        return so_far
    if isinstance(so_far, list) or isinstance(piece, list):  # content can change from parts to plain text
        items = _as_parts(so_far)
        for item in _as_parts(piece):
            _add_item(items, item)
        return items
    return piece


def _as_parts(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [{"type": "text", "text": value}] if value else []


def _add_item(items: list[Any], item: Any) -> None:
    for earlier in reversed(items):
        if _continues(earlier, item, adjacent=earlier is items[-1]):
            join_fields(earlier, item, nested=True)
            return
    items.append(item)


def _continues(earlier: Any, item: Any, adjacent: bool) -> bool:
    """Pieces of one item share an index. With none, text or thinking goes on from the part just before."""
    if not (isinstance(earlier, dict) and isinstance(item, dict)):
        return False
    if earlier.get("type") != item.get("type"):
        return False
    if earlier.get("id") and item.get("id") and earlier["id"] != item["id"]:
        return False
    if earlier.get("signature") or "encrypted" in str(item.get("type")):  # signed or sealed, so it is whole
        return False
    if "index" in item:
        return bool(earlier.get("index") == item["index"])
    return adjacent and item.get("type") in ("text", "thinking")
