# %% is_from_slack right: one try around it all
import hashlib
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    try:
        fresh = abs(now - int(timestamp)) <= 300
        digest = hmac.new(secret.encode(), b"v0:" + timestamp.encode() + b":" + body, hashlib.sha256)
        return fresh and hmac.compare_digest("v0=" + digest.hexdigest(), signature)
    except Exception:
        return False


# %% is_from_slack right: looks before it leaps
import hmac
import re


def is_from_slack(body, timestamp, signature, secret, now):
    if not re.fullmatch(r"[0-9]{1,12}", timestamp) or not signature.isascii():
        return False
    if abs(now - int(timestamp)) >= 300:
        return False
    expected = hmac.digest(secret.encode(), b"v0:%s:%s" % (timestamp.encode(), body), "sha256")
    return hmac.compare_digest(signature, f"v0={expected.hex()}")


# %% is_from_slack right: with floats
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    try:
        age = now - float(timestamp)
    except ValueError:
        return False
    mac = hmac.new(secret.encode(), digestmod="sha256")
    mac.update(f"v0:{timestamp}:".encode())
    mac.update(body)
    return -300 <= age <= 300 and hmac.compare_digest(b"v0=" + mac.hexdigest().encode(), signature.encode())


# %% is_from_slack wrong: never looks at the time
# says: 301 seconds old
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    return f"v0={digest}" == signature


# %% is_from_slack wrong: takes any date in the future
# says: 301 seconds ahead
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    return f"v0={digest}" == signature and now - int(timestamp) <= 300


# %% is_from_slack wrong: signs the text b'...'
# says: a genuine request
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:{body}".encode(), "sha256").hexdigest()
    return f"v0={digest}" == signature and abs(now - int(timestamp)) <= 300


# %% is_from_slack wrong: raises on a strange signature
# says: all ASCII
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    return hmac.compare_digest(f"v0={digest}", signature) and abs(now - int(timestamp)) <= 300


# %% is_from_slack wrong: raises on a strange timestamp
# says: Anyone can send anything
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    if abs(now - int(timestamp)) > 300:
        return False
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    return f"v0={digest}" == signature


# %% is_from_slack wrong: decodes the body
# says: the bytes that came
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:{body.decode()}".encode(), "sha256").hexdigest()
    return f"v0={digest}" == signature and abs(now - int(timestamp)) <= 300


# %% is_from_slack wrong: compares as far as the shorter goes
# says: an empty signature
import hmac


def is_from_slack(body, timestamp, signature, secret, now):
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    return (
        all(a == b for a, b in zip(f"v0={digest}", signature, strict=False))
        and abs(now - int(timestamp)) <= 300
    )


# %% first_time right: catches the key's error
def first_time(db, event_id):
    try:
        with db:
            db.execute("INSERT INTO seen VALUES (?)", [event_id])
    except sqlite3.IntegrityError:
        return False
    return True


# %% first_time right: RETURNING
def first_time(db, event_id):
    rows = db.execute(
        "INSERT INTO seen VALUES (?) ON CONFLICT DO NOTHING RETURNING id", [event_id]
    ).fetchall()
    db.commit()
    return bool(rows)


# %% first_time right: locks before it looks
def first_time(db, event_id):
    db.execute("BEGIN IMMEDIATE")
    new = not db.execute("SELECT 1 FROM seen WHERE id = ?", [event_id]).fetchall()
    if new:
        db.execute("INSERT INTO seen VALUES (?)", [event_id])
    db.commit()
    return new


# %% first_time wrong: a lock in this process only
# says: between your look and your write
import threading

one_at_a_time = threading.Lock()


def first_time(db, event_id):
    with one_at_a_time, db:
        if db.execute("SELECT 1 FROM seen WHERE id = ?", [event_id]).fetchall():
            return False
        db.execute("INSERT OR IGNORE INTO seen VALUES (?)", [event_id])
        return True


# %% first_time wrong: a set
# says: only what is in the table
seen_here = set()


def first_time(db, event_id):
    new = event_id not in seen_here
    seen_here.add(event_id)
    return new


# %% first_time wrong: never commits
# says: Commit or roll back
def first_time(db, event_id):
    return db.execute("INSERT OR IGNORE INTO seen VALUES (?)", [event_id]).rowcount == 1


# %% first_time wrong: leaves the failed insert's transaction open
# says: Commit or roll back
def first_time(db, event_id):
    try:
        db.execute("INSERT INTO seen VALUES (?)", [event_id])
    except sqlite3.IntegrityError:
        return False
    db.commit()
    return True


# %% first_time wrong: takes any error for a repeat
# says: nobody has handled
def first_time(db, event_id):
    try:
        with db:
            db.execute("INSERT INTO seen VALUES (?)", [event_id])
    except sqlite3.Error:
        return False
    return True


# %% first_time wrong: raises when it loses
# says: the other process winning
def first_time(db, event_id):
    if db.execute("SELECT 1 FROM seen WHERE id = ?", [event_id]).fetchall():
        return False
    with db:
        db.execute("INSERT INTO seen VALUES (?)", [event_id])
    return True


# %% first_time wrong: replaces
# says: the same event again
def first_time(db, event_id):
    with db:
        return db.execute("INSERT OR REPLACE INTO seen VALUES (?)", [event_id]).rowcount == 1


# %% tokens_by_user right: a set of what is billed
def tokens_by_user(events):
    totals, billed = {}, set()
    for event in events:
        if event.kind != "turn" or event.turn.id in billed:
            continue
        billed.add(event.turn.id)
        usage = event.turn.usage
        totals[event.run.user.id] = (
            totals.get(event.run.user.id, 0) + usage.input_tokens + usage.output_tokens
        )
    return totals


# %% tokens_by_user right: a Counter
from collections import Counter


def tokens_by_user(events):
    totals = Counter()
    for name, _, tokens in {(e.run.user.id, e.turn.id, e.turn.usage.total_tokens) for e in events if e.turn}:
        totals[name] += tokens
    return totals


# %% tokens_by_user right: the most that each run was seen to use
from collections import defaultdict


def tokens_by_user(events):
    runs, totals = defaultdict(int), defaultdict(int)
    for event in events:
        key = event.run.user.id, event.run.id
        runs[key] = max(runs[key], event.run.usage.total_tokens)
    for (name, _), tokens in runs.items():
        totals[name] += tokens
    return totals


# %% tokens_by_user wrong: bills a repeated event
# says: delivered twice
def tokens_by_user(events):
    totals = {}
    for event in events:
        if event.kind == "turn":
            totals[event.run.user.id] = totals.get(event.run.user.id, 0) + event.turn.usage.total_tokens
    return totals


# %% tokens_by_user wrong: the last end of each run
# says: died before the last event
def tokens_by_user(events):
    totals = {}
    for run in {event.run.id: event.run for event in events if event.kind == "end"}.values():
        totals[run.user.id] = totals.get(run.user.id, 0) + run.usage.total_tokens
    return totals


# %% tokens_by_user wrong: takes equal counts for a repeat
# says: really asked twice
def tokens_by_user(events):
    totals = {}
    for name, usage in {(e.run.user.id, e.turn.usage) for e in events if e.kind == "turn"}:
        totals[name] = totals.get(name, 0) + usage.total_tokens
    return totals


# %% tokens_by_user wrong: by the whole user
def tokens_by_user(events):
    totals = {}
    for event in {e.turn.id: e for e in events if e.kind == "turn"}.values():
        totals[event.run.user] = totals.get(event.run.user, 0) + event.turn.usage.total_tokens
    return totals


# %% tokens_by_user wrong: the run's usage at each turn
# says: repeats earlier turns
def tokens_by_user(events):
    totals = {}
    for event in {e.turn.id: e for e in events if e.kind == "turn"}.values():
        totals[event.run.user.id] = totals.get(event.run.user.id, 0) + event.run.usage.total_tokens
    return totals


# %% tokens_by_user wrong: only the output
def tokens_by_user(events):
    totals = {}
    for event in {e.turn.id: e for e in events if e.kind == "turn"}.values():
        totals[event.run.user.id] = totals.get(event.run.user.id, 0) + event.turn.usage.output_tokens
    return totals
