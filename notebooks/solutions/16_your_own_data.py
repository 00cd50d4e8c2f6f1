# %% share_only
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in names]
    return table.toolbox(exclude=others, include=names)


# %% make_bot
def make_bot(agent):
    latest = {}  # in production, let these expire: a conversation only grows

    def reply(user, text):
        so_far = latest.get(user.id, agent)  # their latest run or, for a first message, the agent
        run = so_far.ask(text, user=user)  # without user=, a follow-up would keep the role that they had
        latest[user.id] = run
        return run.answer or "Sorry, I have no answer."

    return reply
