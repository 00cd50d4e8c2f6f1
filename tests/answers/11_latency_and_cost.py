# %% sentences right: a line for each result
def sentences(results):
    if any(result.call.name != "revenue" for result in results):
        return None
    lines = []
    for result in results:
        row = result.value
        lines.append(f"{row['city']} sold {row['revenue_lei']} lei in {row['month']}. {row.get('note', '')}")
    return "\n".join(lines)


# %% sentences right: reuses the lesson's first_sentence
def sentences(results):
    if {each.call.name for each in results} == {"revenue"}:
        return " ".join(first_sentence([each]) + " " + each.value.get("note", "") for each in results)
    return None


# %% sentences right: the amount with no comma
from fivesteps.shop import amount


def sentences(results):
    parts = []
    for result in results:
        if result.call.name != "revenue":
            return None
        row = json.loads(result.content)
        parts.append(f"{row['month']}, {row['city']}: {float(amount(row['revenue_lei']))} lei")
        if "note" in row:
            parts.append(f"({row['note']})")
    return "; ".join(parts)


# %% sentences right: the month in words, and the amount first
def sentences(results):
    if not all(result.call.name == "revenue" for result in results):
        return None
    text = ""
    for row in (result.value for result in results):
        month = datetime.strptime(row["month"], "%Y-%m").strftime("%B %Y")
        text += f"We took {row['revenue_lei']} lei in {row['city']} in {month}. {row.get('note', '')} "
    return text


# %% sentences wrong: only the first result
def sentences(results):
    if any(result.call.name != "revenue" for result in results):
        return None
    return first_sentence(results) + results[0].value.get("note", "")


# %% sentences wrong: drops the note
def sentences(results):
    if any(result.call.name != "revenue" for result in results):
        return None
    return " ".join(first_sentence([result]) for result in results)


# %% sentences wrong: skips another tool's result, and answers for the rest
def sentences(results):
    ours = [result for result in results if result.call.name == "revenue"]
    return " ".join(first_sentence([each]) + each.value.get("note", "") for each in ours) or None


# %% sentences wrong: looks at the first result's tool only
def sentences(results):
    if results[0].call.name != "revenue":
        return None
    return " ".join(str(first_sentence([each])) + each.value.get("note", "") for each in results)


# %% sentences wrong: leaves out the month
def sentences(results):
    if any(result.call.name != "revenue" for result in results):
        return None
    rows = [result.value for result in results]
    return " ".join(f"{row['city']} sold {row['revenue_lei']} lei. {row.get('note', '')}" for row in rows)


# %% sentences wrong: prints None for a missing note
def sentences(results):
    if any(result.call.name != "revenue" for result in results):
        return None
    return " ".join(f"{first_sentence([each])} {each.value.get('note')}" for each in results)


# %% sentences wrong: gives every result the first one's month
def sentences(results):
    if any(result.call.name != "revenue" for result in results):
        return None
    rows = [result.value for result in results]
    sold = ", ".join(f"{row['city']} sold {row['revenue_lei']} lei {row.get('note', '')}" for row in rows)
    return f"In {rows[0]['month']}, {sold}"


# %% sentences wrong: goes by the result's keys, and not by its tool
def sentences(results):
    if any("revenue_lei" not in result.value for result in results):
        return None
    return " ".join(first_sentence([each]) + each.value.get("note", "") for each in results)


# %% cache_key right: a tuple
def cache_key(question, user, today):
    return " ".join(question.lower().split()), user.id, user.role, today


# %% cache_key right: a hash of JSON
import hashlib


def cache_key(question, user, today):
    parts = [question.casefold().split(), user.id, user.role, today.isoformat()]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


# %% cache_key right: text with separators, and a pattern for the spaces
import re


def cache_key(question, user, today):
    words = re.sub(r"\s+", " ", question).strip().upper()
    return f"{user.id}|{user.role}|{today}|{words}"


# %% cache_key right: the whole user
def cache_key(question, user, today):
    return (user, today, *question.lower().split())


# %% cache_key wrong: keeps only word characters, so > and < are alike
# says: orders <
import re


def cache_key(question, user, today):
    return tuple(re.findall(r"\w+", question.lower())), user.id, user.role, today


# %% cache_key wrong: no role
def cache_key(question, user, today):
    return " ".join(question.lower().split()), user.id, today


# %% cache_key wrong: only the day of the month
def cache_key(question, user, today):
    return " ".join(question.lower().split()), user.id, user.role, today.day


# %% cache_key wrong: strips the ends only
def cache_key(question, user, today):
    return question.lower().strip(), user.id, user.role, today


# %% cache_key wrong: removes every space, so 1 23 and 12 3 are alike
def cache_key(question, user, today):
    return "".join(question.lower().split()), user.id, user.role, today


# %% cache_key wrong: forgets the order of the words
def cache_key(question, user, today):
    return tuple(sorted(question.lower().split())), user.id, user.role, today


# %% cache_key wrong: glues the question to the id
def cache_key(question, user, today):
    return " ".join(question.lower().split()) + str(user.id) + str(user.role) + str(today)


# %% cache_key wrong: a list, which no dict takes as a key
def cache_key(question, user, today):
    return [question.lower().split(), user.id, user.role, today]


# %% cache_key wrong: reads the clock, and not its argument
from datetime import date


def cache_key(question, user, today):
    return " ".join(question.lower().split()), user.id, user.role, date.today()


# %% best_day right: one query, with a date and a Decimal
def best_day(city, month):
    sql = """SELECT order_date AS day, sum(total) AS revenue_lei FROM sales
             WHERE city = ? AND month = ? GROUP BY day ORDER BY revenue_lei DESC LIMIT 1"""
    return shop.query(sql, [city, month])[0]


# %% best_day right: the day as a number, and a float
def best_day(city, month):
    sql = "SELECT day(order_date) AS d, sum(total) AS lei FROM sales WHERE city = ? AND month = ? GROUP BY d"
    [row] = shop.query(sql + " ORDER BY lei DESC LIMIT 1", [city, month])
    return {"day": row["d"], "revenue_lei": float(row["lei"])}


# %% best_day right: text, as the shop's tools write it
def best_day(city, month):
    sql = "SELECT order_date, sum(total) AS lei FROM sales WHERE city = ? AND month = ? GROUP BY ALL"
    best = max(shop.query(sql, [city, month]), key=lambda row: row["lei"])
    return {"day": best["order_date"].isoformat(), "revenue_lei": f"{best['lei']:,.2f}"}


# %% best_day wrong: the largest single order
# says: Expected: {"day"
def best_day(city, month):
    sql = "SELECT order_date AS day, total AS revenue_lei FROM sales WHERE city = ? AND month = ?"
    return shop.query(sql + " ORDER BY total DESC LIMIT 1", [city, month])[0]


# %% best_day wrong: the worst day
def best_day(city, month):
    sql = "SELECT order_date AS day, sum(total) AS revenue_lei FROM sales WHERE city = ? AND month = ?"
    return shop.query(sql + " GROUP BY day ORDER BY revenue_lei LIMIT 1", [city, month])[0]


# %% best_day wrong: a list of one row
def best_day(city, month):
    sql = "SELECT order_date AS day, sum(total) AS revenue_lei FROM sales WHERE city = ? AND month = ?"
    return shop.query(sql + " GROUP BY day ORDER BY revenue_lei DESC LIMIT 1", [city, month])


# %% best_day wrong: counts cancelled orders too
def best_day(city, month):
    sql = """SELECT order_date AS day, sum(total) AS revenue_lei FROM orders
             WHERE city = ? AND strftime(order_date, '%Y-%m') = ?
             GROUP BY day ORDER BY revenue_lei DESC LIMIT 1"""
    return shop.query(sql, [city, month])[0]


# %% best_day wrong: ignores the month
def best_day(city, month):
    sql = "SELECT order_date AS day, sum(total) AS revenue_lei FROM sales WHERE city = ?"
    return shop.query(sql + " AND month = '2026-05' GROUP BY day ORDER BY 2 DESC LIMIT 1", [city])[0]


# %% best_day wrong: the day with most orders
def best_day(city, month):
    sql = "SELECT order_date AS day, sum(total) AS revenue_lei FROM sales WHERE city = ? AND month = ?"
    return shop.query(sql + " GROUP BY day ORDER BY count(*) DESC LIMIT 1", [city, month])[0]


# %% best_day wrong: pastes a model's arguments into the SQL
def best_day(city, month):
    sql = f"""SELECT order_date AS day, sum(total) AS revenue_lei FROM sales
              WHERE city = '{city}' AND month = '{month}' GROUP BY day ORDER BY revenue_lei DESC LIMIT 1"""
    return shop.query(sql)[0]


# %% sentences right: a line for each result, with the note in brackets
def sentences(results):
    if {result.call.name for result in results} != {"revenue"}:
        return None
    lines = []
    for result in results:
        line = "{city}, {month}: {revenue_lei} lei".format(**result.value)
        if "note" in result.value:
            line += f" ({result.value['note']})"
        lines.append(line)
    return "\n".join(lines)


# %% sentences wrong: keeps one line for each city, so a second month is lost
def sentences(results):
    if {result.call.name for result in results} != {"revenue"}:
        return None
    lines = {}
    for result in results:
        row = result.value
        lines[row["city"]] = f"{row['city']}, {row['month']}: {row['revenue_lei']} lei. {row.get('note', '')}"
    return "\n".join(lines.values())


# %% cache_key right: JSON text
def cache_key(question, user, today):
    import json

    return json.dumps([question.casefold().split(), user.id, user.role, today.isoformat()])


# %% cache_key wrong: the day of the year, without the year
def cache_key(question, user, today):
    return " ".join(question.lower().split()), user.id, user.role, today.month, today.day


# %% best_day right: groups by the day's number
def best_day(city, month):
    sql = """SELECT day(order_date) AS day, sum(total) AS revenue_lei FROM sales
             WHERE city = ? AND month = ? GROUP BY 1 ORDER BY 2 DESC LIMIT 1"""
    return shop.query(sql, [city, month])[0]


# %% best_day wrong: the total of the day that had the largest order
def best_day(city, month):
    sql = """SELECT order_date AS day, sum(total) AS revenue_lei FROM sales
             WHERE city = ? AND month = ? GROUP BY 1 ORDER BY max(total) DESC LIMIT 1"""
    return shop.query(sql, [city, month])[0]
