# %% is_from_slack
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    try:
        if not now - 300 <= int(timestamp) <= now + 300:
            return False
    except ValueError:
        return False
    signed = f"v0:{timestamp}:".encode() + body
    expected = "v0=" + hmac.new(secret.encode(), signed, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode())  # as text, it raises on "é"


# %% first_time
def first_time(db, event_id):
    with db:  # one statement both looks and writes, so nobody can come between the two
        return db.execute("INSERT OR IGNORE INTO seen VALUES (?)", [event_id]).rowcount == 1


# %% tokens_by_user
def tokens_by_user(events):
    turns = {event.turn.id: event for event in events if event.kind == "turn"}
    totals = {}
    for event in turns.values():
        name = event.run.user.id
        totals[name] = totals.get(name, 0) + event.turn.usage.total_tokens
    return totals
