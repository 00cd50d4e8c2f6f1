# %% late_response
def late_response(result, still_wanted):
    if not still_wanted:
        return as_response(result, "SILENT")
    return as_response(result, "WHEN_IDLE" if result.ok else "INTERRUPT")


# %% safe_handle
def safe_handle(received):
    handle = None
    for message in received:
        update = message.session_resumption_update
        if update and update.resumable:
            handle = update.new_handle
        elif update or message.tool_call or message.server_content:
            handle = None
    return handle


# %% settle
import asyncio


async def settle(waiting, click, seconds):
    try:
        approve, by = await asyncio.wait_for(click, seconds)  # the limit covers the click, and no more
    except TimeoutError:
        return await waiting.decide_async(False)
    return await waiting.decide_async(approve and by.role == "manager", by=by)
