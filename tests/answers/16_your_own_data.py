# %% share_only right: excludes the rest, and includes the named
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in names]
    return table.toolbox(exclude=others, include=names)


# %% share_only right: a set difference
def share_only(table, names):
    return table.toolbox(sorted({column.name for column in table.columns} - set(names)), list(names))


# %% share_only right: names from the profile, and every column included
def share_only(table, names):
    every = [column["name"] for column in table.profile()["columns"]]
    return table.toolbox(include=every, exclude=[name for name in every if name not in names])


# %% share_only wrong: include alone hides nothing
def share_only(table, names):
    return table.toolbox(include=names)


# %% share_only wrong: a named contact column stays hidden
def share_only(table, names):
    return table.toolbox(exclude=[column.name for column in table.columns if column.name not in names])


# %% share_only wrong: hides the named columns
def share_only(table, names):
    return table.toolbox(exclude=names)


# %% share_only wrong: knows only the sample's columns, so a new one is shared
def share_only(table, names):
    known = [
        "Booking No",
        "Date",
        "Station",
        "Bike",
        "Customer",
        "Email",
        "Phone",
        "Days",
        "Amount",
        "Status",
    ]
    present = [column.name for column in table.columns if column.name in known]
    return table.toolbox(exclude=[name for name in present if name not in names], include=names)


# %% share_only wrong: a part of a name counts as named
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in " ".join(names)]
    return table.toolbox(exclude=others, include=names)


# %% share_only wrong: the preview, and not a toolbox
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in names]
    return table.preview(exclude=others, include=names)


# %% make_bot right: the latest run by id, asked as the user of today
def make_bot(agent):
    latest = {}

    def reply(user, text):
        latest[user.id] = latest.get(user.id, agent).ask(text, user=user)
        return latest[user.id].answer or "Sorry, I have no answer."

    return reply


# %% make_bot right: a class
class Bot:
    def __init__(self, agent):
        self.agent, self.runs = agent, {}

    def __call__(self, user, text):
        if user.id in self.runs:
            run = self.runs[user.id].ask(text, user=user)
        else:
            run = self.agent.ask(text, user=user)
        self.runs[user.id] = run
        return run.answer or "Sorry, I have no answer."


def make_bot(agent):
    return Bot(agent)


# %% make_bot right: keyed by the whole user, so a new role starts a new conversation
def make_bot(agent):
    runs = {}

    def reply(user, text):
        runs[user] = runs.get(user, agent).ask(text, user=user)
        return runs[user].answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: keeps the role of a user's first message
# says: unless you pass user= again
def make_bot(agent):
    runs = {}

    def reply(user, text):
        runs[user.id] = runs[user.id].ask(text) if user.id in runs else agent.ask(text, user=user)
        return runs[user.id].answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: remembers nothing
def make_bot(agent):
    return lambda user, text: agent.ask(text, user=user).answer or "Sorry, I have no answer."


# %% make_bot wrong: one conversation for each role
def make_bot(agent):
    runs = {}

    def reply(user, text):
        runs[user.role] = runs[user.role].ask(text) if user.role in runs else agent.ask(text, user=user)
        return runs[user.role].answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: keeps only the first run
def make_bot(agent):
    first = {}

    def reply(user, text):
        run = first[user].ask(text) if user in first else agent.ask(text, user=user)
        first.setdefault(user, run)
        return run.answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: asks as nobody
def make_bot(agent):
    runs = {}

    def reply(user, text):
        runs[user] = runs.get(user, agent).ask(text)
        return runs[user].answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: every bot shares one dict
shared_runs = {}


def make_bot(agent):
    def reply(user, text):
        run = shared_runs.get(user, agent).ask(text, user=user)
        shared_runs[user] = run
        return run.answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: starts afresh whenever someone else has written
def make_bot(agent):
    latest = None

    def reply(user, text):
        nonlocal latest
        latest = latest.ask(text) if latest and latest.user == user else agent.ask(text, user=user)
        return latest.answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: returns the run, and not its answer
def make_bot(agent):
    runs = {}

    def reply(user, text):
        runs[user] = runs[user].ask(text) if user in runs else agent.ask(text, user=user)
        return runs[user]

    return reply


# %% make_bot wrong: keyed by the whole user, but its follow-ups let the role run out
# says: an hour passes
def make_bot(agent):
    runs = {}

    def reply(user, text):
        runs[user] = runs[user].ask(text) if user in runs else agent.ask(text, user=user)
        return runs[user].answer or "Sorry, I have no answer."

    return reply


# %% make_bot wrong: gives None when the model has no answer
def make_bot(agent):
    runs = {}

    def reply(user, text):
        runs[user.id] = runs.get(user.id, agent).ask(text, user=user)
        return runs[user.id].answer

    return reply


# %% share_only wrong: includes the hidden columns in place of the named ones
def share_only(table, names):
    shared = {column.name for column in table.columns} - set(table.left_out())
    return table.toolbox(exclude=sorted(shared - set(names)), include=table.left_out())


# %% make_bot right: a first message and a follow-up, spelt out
def make_bot(agent):
    runs = {}

    def reply(user, text):
        earlier = runs.get(user.id)
        runs[user.id] = earlier.ask(text, user=user) if earlier else agent.ask(text, user=user)
        return runs[user.id].answer or "Sorry"

    return reply
