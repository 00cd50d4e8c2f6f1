# %% late_response right: builds the response itself, with the SDK's enum
def late_response(result, still_wanted):
    when = types.FunctionResponseScheduling
    scheduling = when.SILENT
    if still_wanted:
        scheduling = when.WHEN_IDLE if result.ok else when.INTERRUPT
    key = "output" if result.ok else "error"
    return types.FunctionResponse(
        id=result.call.id, name=result.call.name, response={key: result.value}, scheduling=scheduling
    )


# %% late_response right: leaves the default unsaid
def late_response(result, still_wanted):
    if not still_wanted:
        return as_response(result, "SILENT")
    if result.error:
        return as_response(result, "INTERRUPT")
    return as_response(result)


# %% late_response right: a dict, which the SDK takes too
def late_response(result, still_wanted):
    table = {(True, True): "WHEN_IDLE", (True, False): "INTERRUPT"}
    return as_response(result).model_dump() | {"scheduling": table.get((still_wanted, result.ok), "SILENT")}


# %% late_response right: sets the field afterwards, as plain text
def late_response(result, still_wanted):
    response = as_response(result)
    response.scheduling = "SILENT" if not still_wanted else "WHEN_IDLE" if result.ok else "INTERRUPT"
    return response


# %% late_response wrong: every failure interrupts
# says: SILENT
def late_response(result, still_wanted):
    if not result.ok:
        return as_response(result, "INTERRUPT")
    return as_response(result, "WHEN_IDLE" if still_wanted else "SILENT")


# %% late_response wrong: sends nothing for what is not wanted
# says: stays open
def late_response(result, still_wanted):
    if still_wanted:
        return as_response(result, "WHEN_IDLE" if result.ok else "INTERRUPT")
    return None


# %% late_response wrong: puts the scheduling inside the result
# says: beside
def late_response(result, still_wanted):
    response = as_response(result)
    response.response["scheduling"] = "WHEN_IDLE" if result.ok else "INTERRUPT"
    if not still_wanted:
        response.response["scheduling"] = "SILENT"
    return response


# %% late_response wrong: has no id
# says: id
def late_response(result, still_wanted):
    scheduling = ("WHEN_IDLE" if result.ok else "INTERRUPT") if still_wanted else "SILENT"
    return as_response(result, scheduling).model_copy(update={"id": None})


# %% late_response wrong: calls a failure an output
def late_response(result, still_wanted):
    scheduling = ("WHEN_IDLE" if result.ok else "INTERRUPT") if still_wanted else "SILENT"
    return as_response(result, scheduling).model_copy(update={"response": {"output": result.value}})


# %% late_response wrong: never interrupts
# says: INTERRUPT
def late_response(result, still_wanted):
    return as_response(result, "WHEN_IDLE" if still_wanted else "SILENT")


# %% late_response wrong: always interrupts
# says: WHEN_IDLE
def late_response(result, still_wanted):
    return as_response(result, "INTERRUPT" if still_wanted else "SILENT")


# %% late_response wrong: returns only the word
# says: a FunctionResponse
def late_response(result, still_wanted):
    return ("WHEN_IDLE" if result.ok else "INTERRUPT") if still_wanted else "SILENT"


# %% safe_handle right: looks backwards
def safe_handle(received):
    for message in reversed(received):
        if message.tool_call or message.server_content:
            return None
        if update := message.session_resumption_update:
            return update.new_handle if update.resumable else None
    return None


# %% safe_handle right: keeps what matters, and looks at the last
def safe_handle(received):
    news = [m for m in received if m.tool_call or m.server_content or m.session_resumption_update]
    if news and news[-1].session_resumption_update:
        return news[-1].session_resumption_update.new_handle or None
    return None


# %% safe_handle right: a flag
def safe_handle(received):
    newest, is_stale = None, True
    for message in received:
        if message.session_resumption_update is not None:
            newest = message.session_resumption_update.new_handle
            is_stale = not message.session_resumption_update.resumable
        if calls_in(message) or message.server_content is not None:
            is_stale = True
    return None if is_stale else newest


# %% safe_handle wrong: the newest handle, whatever followed
# says: does not cover
def safe_handle(received):
    updates = [m.session_resumption_update for m in received if m.session_resumption_update]
    handles = [update.new_handle for update in updates if update.resumable]
    return handles[-1] if handles else None


# %% safe_handle wrong: reads only the last message
# says: go_away
def safe_handle(received):
    update = received[-1].session_resumption_update if received else None
    return update.new_handle if update and update.resumable else None


# %% safe_handle wrong: forgets speech
def safe_handle(received):
    handle = None
    for message in received:
        if update := message.session_resumption_update:
            handle = update.new_handle or None
        elif message.tool_call:
            handle = None
    return handle


# %% safe_handle wrong: forgets calls
def safe_handle(received):
    handle = None
    for message in received:
        if update := message.session_resumption_update:
            handle = update.new_handle or None
        elif message.server_content:
            handle = None
    return handle


# %% safe_handle wrong: passes over an update that is not resumable
def safe_handle(received):
    handle = None
    for message in received:
        update = message.session_resumption_update
        if update and update.resumable:
            handle = update.new_handle
        elif message.tool_call or message.server_content:
            handle = None
    return handle


# %% safe_handle wrong: returns the empty handle
# says: ''
def safe_handle(received):
    handle = None
    for message in received:
        if update := message.session_resumption_update:
            handle = update.new_handle
        elif message.tool_call or message.server_content:
            handle = None
    return handle


# %% safe_handle wrong: keeps the first of two handles
def safe_handle(received):
    handle = None
    for message in received:
        update = message.session_resumption_update
        if update and update.resumable:
            handle = handle or update.new_handle
        elif update or message.tool_call or message.server_content:
            handle = None
    return handle


# %% settle right: asyncio.timeout
async def settle(waiting, click, seconds):
    approve, by = False, None
    try:
        async with asyncio.timeout(seconds):
            approve, by = await click
    except TimeoutError:
        pass
    return await waiting.decide_async(bool(approve and by.role == "manager"), by)


# %% settle right: asyncio.wait
async def settle(waiting, click, seconds):
    done, _ = await asyncio.wait([asyncio.ensure_future(click)], timeout=seconds)
    if not done:
        return await waiting.decide_async(False, by=None)
    approve, by = done.pop().result()
    if by.role != "manager":
        approve = False
    return await waiting.decide_async(approve, by=by.id)


# %% settle right: a late denial, which finds the write decided
async def settle(waiting, click, seconds):
    async def clicked():
        approve, by = await click
        return await waiting.decide_async(approve and by.role == "manager", by=by)

    try:
        return await asyncio.wait_for(asyncio.shield(asyncio.create_task(clicked())), seconds)
    except TimeoutError:
        return await waiting.decide_async(False)


# %% settle wrong: the limit covers the write too
# says: only the click
async def settle(waiting, click, seconds):
    try:
        async with asyncio.timeout(seconds):
            approve, by = await click
            return await waiting.decide_async(approve and by.role == "manager", by=by)
    except TimeoutError:
        return await waiting.decide_async(False)


# %% settle wrong: anybody may approve
# says: analyst
async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        return await waiting.decide_async(False)
    return await waiting.decide_async(approve, by=by)


# %% settle wrong: knows only one manager
async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        return await waiting.decide_async(False)
    return await waiting.decide_async(approve and by == MANAGER, by=by)


# %% settle wrong: a manager's Deny approves
# says: Deny
async def settle(waiting, click, seconds):
    try:
        _, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        return await waiting.decide_async(False)
    return await waiting.decide_async(by.role == "manager", by=by)


# %% settle wrong: leaves the write waiting
# says: later click
async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        return waiting
    return await waiting.decide_async(approve and by.role == "manager", by=by)


# %% settle wrong: does not say who clicked
# says: decided_by
async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        return await waiting.decide_async(False)
    return await waiting.decide_async(approve and by.role == "manager")


# %% settle wrong: blames the manager for the silence
# says: decided_by
async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        approve, by = False, MANAGER
    return await waiting.decide_async(approve and by.role == "manager", by=by)


# %% settle wrong: waits for ever
# says: still waiting
async def settle(waiting, click, seconds):
    approve, by = await click
    return await waiting.decide_async(approve and by.role == "manager", by=by)


# %% settle wrong: does not wait at all
async def settle(waiting, click, seconds):
    if not click.done():
        return await waiting.decide_async(False)
    approve, by = click.result()
    return await waiting.decide_async(approve and by.role == "manager", by=by)


# %% settle wrong: lets the time-out escape
# says: TimeoutError
async def settle(waiting, click, seconds):
    approve, by = await asyncio.wait_for(click, seconds)
    return await waiting.decide_async(approve and by.role == "manager", by=by)


# %% settle wrong: awaits the click that the time-out cancelled
# says: CancelledError
async def settle(waiting, click, seconds):
    try:
        await asyncio.wait_for(click, seconds)
    except TimeoutError:
        await waiting.decide_async(False)
    approve, by = await click
    return await waiting.decide_async(approve and by.role == "manager", by=by)


# %% settle wrong: returns nothing
# says: return
async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        approve, by = False, None
    await waiting.decide_async(approve and by.role == "manager", by=by)


# %% settle wrong: is not async
# says: async def
def settle(waiting, click, seconds):
    return waiting.decide(False)


# %% settle wrong: the blocking decide, which stops the listener
# says: decide_async
async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)
    except TimeoutError:
        return waiting.decide(False)
    return waiting.decide(approve and by.role == "manager", by=by)
