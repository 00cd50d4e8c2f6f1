# %% result_messages right: the starter, with the message moved out of the loop
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages right: tests for the SDK's own class
from anthropic.types import ToolUseBlock


def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if isinstance(block, ToolUseBlock):
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages right: each result is a list of text blocks
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": [{"type": "text", "text": result.content}],
                }
            )
    return [{"role": "user", "content": blocks}]


# %% result_messages right: marks failures with is_error
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": result.content,
                    "is_error": not result.ok,
                }
            )
    return [{"role": "user", "content": blocks}]


# %% result_messages right: adds text after the results
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": [*blocks, {"type": "text", "text": "Be brief."}]}]


# %% result_messages right: encodes the value again, in its own way
import json


def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": json.dumps(result.value, indent=1),
                }
            )
    return [{"role": "user", "content": blocks}]


# %% result_messages right: answers the last call first
def result_messages(content, toolbox):
    blocks = []
    for block in reversed(content):
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages right: reuses call_all and the lesson's model
def result_messages(content, toolbox):
    wanted = [Call(block.id, block.name, block.input) for block in content if block.type == "tool_use"]
    return runs["anthropic"].agent.model.result_items(toolbox.call_all(wanted))


# %% result_messages right: threads, and the SDK's typed dicts
from anthropic.types import ToolResultBlockParam


def result_messages(content, toolbox):
    def answered(block):
        text = toolbox.call(block.name, block.input).content
        return ToolResultBlockParam(type="tool_result", tool_use_id=block.id, content=text)

    with ThreadPoolExecutor(4) as pool:
        blocks = list(pool.map(answered, [block for block in content if block.type == "tool_use"]))
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: skips content[0] untested
def result_messages(content, toolbox):
    blocks = []
    for block in content[1:]:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: takes every block but text for a call
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type != "text":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: also answers the vendor's own server tool
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if hasattr(block, "input"):
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: answers only the first call
# never says: Hint
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks[:1]}]


# %% result_messages wrong: answers three calls at most
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks[:3]}]


# %% result_messages wrong: leaves out a call that failed
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            if result.ok:
                blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: puts text before the results
def result_messages(content, toolbox):
    blocks = [{"type": "text", "text": "Here are the results."}]
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: sends them as the assistant
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "assistant", "content": blocks}]


# %% result_messages wrong: sends the value, not text
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.value})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: sends Python's spelling of the value
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": str(result)})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: uses OpenAI's name for the id
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "call_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: returns the message, not a list
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return {"role": "user", "content": blocks}


# %% result_messages wrong: returns the blocks with no message
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return blocks


# %% result_messages wrong: always calls revenue
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call("revenue", block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: repeats the reply
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks.append({"type": "tool_result", "tool_use_id": block.id, "content": result.content})
    return [{"role": "assistant", "content": content}, {"role": "user", "content": blocks}]


# %% result_messages wrong: runs each call twice
def result_messages(content, toolbox):
    blocks = []
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            failed = not toolbox.call(block.name, block.input).ok
            blocks.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": result.content,
                    "is_error": failed,
                }
            )
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: keeps results by tool name, so calls share one
def result_messages(content, toolbox):
    wanted = [block for block in content if block.type == "tool_use"]
    texts = {block.name: toolbox.call(block.name, block.input).content for block in wanted}
    blocks = [{"type": "tool_result", "tool_use_id": each.id, "content": texts[each.name]} for each in wanted]
    return [{"role": "user", "content": blocks}]


# %% run_together right: a guard around each call, and pool.map
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(guarded, cities))


# %% run_together right: a pool of exactly three
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=3) as pool:
        return list(pool.map(guarded, cities))


# %% run_together right: futures, read after the pool has closed
def run_together(function, cities):
    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(function, city) for city in cities]
    return [{"error": "failed"} if future.exception() else future.result() for future in futures]


# %% run_together right: bare threads that fill in a list
from threading import Thread


def run_together(function, cities):
    results = [None] * len(cities)

    def work(place, city):
        try:
            results[place] = function(city)
        except Exception:
            results[place] = {"error": "failed"}

    workers = [Thread(target=work, args=pair) for pair in enumerate(cities)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return results


# %% run_together right: as_completed, put back in order
from concurrent.futures import as_completed


def run_together(function, cities):
    results = {}
    with ThreadPoolExecutor(5) as pool:
        places = {pool.submit(function, city): place for place, city in enumerate(cities)}
        for future in as_completed(places):
            try:
                results[places[future]] = future.result()
            except Exception:
                results[places[future]] = {"error": "failed"}
    return [results[place] for place in sorted(results)]


# %% run_together wrong: catches only LookupError
# says: catch Exception
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except LookupError:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(guarded, cities))


# %% run_together wrong: catches only the errors that came to mind
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except (LookupError, ValueError, OSError, RuntimeError, ToolError):
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(guarded, cities))


# %% run_together wrong: only two at once
# says: three calls running at once
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=2) as pool:
        return list(pool.map(guarded, cities))


# %% run_together wrong: one by one
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    return [guarded(city) for city in cities]


# %% run_together wrong: waits for each call before it starts the next
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return [pool.submit(guarded, city).result() for city in cities]


# %% run_together wrong: in the order of finishing
from concurrent.futures import as_completed


def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return [each.result() for each in as_completed([pool.submit(guarded, city) for city in cities])]


# %% run_together wrong: passes on the exception's text
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception as error:
            return {"error": str(error)}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(guarded, cities))


# %% run_together wrong: takes a result of zero for a failure
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city) or {"error": "failed"}
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(guarded, cities))


# %% run_together wrong: a city that is asked for twice comes back once
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(dict(zip(cities, pool.map(guarded, cities), strict=True)).values())


# %% run_together wrong: sorts the cities
def run_together(function, cities):
    def guarded(city):
        try:
            return function(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(guarded, sorted(cities)))


# %% run_together wrong: calls the lesson's function, not the one that it is given
def run_together(function, cities):
    def guarded(city):
        try:
            return slow_revenue(city)
        except Exception:
            return {"error": "failed"}

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(guarded, cities))


# %% run_together wrong: one failure loses the rest
def run_together(function, cities):
    try:
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(function, cities))
    except Exception:
        return [{"error": "failed"} for _ in cities]


# %% run_together wrong: drops the failures
def run_together(function, cities):
    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(function, city) for city in cities]
    return [future.result() for future in futures if not future.exception()]


# %% count_sales right: a cursor in a with block
def count_sales(connection, city):
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city])
        return cursor.fetchone()[0]


# %% count_sales right: one chain, with fetchall
def count_sales(connection, city):
    return connection.cursor().execute("SELECT count(*) FROM sales WHERE city = ?", [city]).fetchall()[0][0]


# %% count_sales right: a relation on a cursor that it closes itself
def count_sales(connection, city):
    own = connection.cursor()
    try:
        return len(own.sql("SELECT id FROM sales WHERE city = $city", params={"city": city}).fetchall())
    finally:
        own.close()


# %% count_sales right: duplicate, DuckDB's other name for a cursor
def count_sales(connection, city):
    with connection.duplicate() as cursor:
        cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city])
        return cursor.fetchone()[0]


# %% count_sales wrong: chains the fetch, on the shared connection
def count_sales(connection, city):
    return connection.execute("SELECT count(*) FROM sales WHERE city = ?", [city]).fetchone()[0]


# %% count_sales wrong: a lock that the other threads know nothing of
from threading import Lock

counting = Lock()


def count_sales(connection, city):
    with counting:
        return connection.execute("SELECT count(*) FROM sales WHERE city = ?", [city]).fetchone()[0]


# %% count_sales wrong: a relation on the shared connection
def count_sales(connection, city):
    return connection.sql("SELECT count(*) FROM sales WHERE city = ?", params=[city]).fetchall()[0][0]


# %% count_sales wrong: one cursor for all its calls
# says: share a cursor
cursors = {}


def count_sales(connection, city):
    cursor = cursors.setdefault(connection, connection.cursor())
    return cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city]).fetchone()[0]


# %% count_sales wrong: fetches from the connection
def count_sales(connection, city):
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city])
        return connection.fetchone()[0]


# %% count_sales wrong: closes the connection
# says: it is closed
def count_sales(connection, city):
    with connection, connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city])
        return cursor.fetchone()[0]


# %% count_sales wrong: ignores the connection that it is given
def count_sales(connection, city):
    with shop.connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city])
        return cursor.fetchone()[0]


# %% count_sales wrong: returns the row
def count_sales(connection, city):
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city])
        return cursor.fetchone()


# %% count_sales wrong: puts the city in the SQL
def count_sales(connection, city):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM sales WHERE city = '{city}'")
        return cursor.fetchone()[0]


# %% count_sales wrong: counts cancelled orders too
def count_sales(connection, city):
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM orders WHERE city = ?", [city])
        return cursor.fetchone()[0]


# %% result_messages right: picks the calls first, and flags failures
def result_messages(content, toolbox):
    uses = [block for block in content if block.type == "tool_use"]
    results = [toolbox.call(use.name, use.input) for use in uses]
    blocks = [
        {"type": "tool_result", "tool_use_id": use.id, "content": result.content, "is_error": not result.ok}
        for use, result in zip(uses, results, strict=True)
    ]
    return [{"role": "user", "content": blocks}]


# %% result_messages wrong: keyed by name, so that two calls of one tool become one
def result_messages(content, toolbox):
    blocks = {}
    for block in content:
        if block.type == "tool_use":
            result = toolbox.call(block.name, block.input)
            blocks[block.name] = {"type": "tool_result", "tool_use_id": block.id, "content": result.content}
    return [{"role": "user", "content": list(blocks.values())}]


# %% run_together right: asks each future for its exception
def run_together(function, cities):
    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(function, city) for city in cities]
    return [{"error": "failed"} if each.exception() else each.result() for each in futures]


# %% run_together wrong: keyed by city, so that a repeated city is lost
def run_together(function, cities):
    with ThreadPoolExecutor(8) as pool:
        futures = {city: pool.submit(function, city) for city in cities}
    return [{"error": "failed"} if each.exception() else each.result() for each in futures.values()]


# %% count_sales right: closes its own cursor by hand
def count_sales(connection, city):
    cursor = connection.cursor()
    [(count,)] = cursor.execute("SELECT count(*) FROM sales WHERE city = ?", [city]).fetchall()
    cursor.close()
    return count


# %% count_sales wrong: one cursor to ask, and another to fetch
def count_sales(connection, city):
    connection.cursor().execute("SELECT count(*) FROM sales WHERE city = ?", [city])
    return connection.cursor().fetchone()[0]
