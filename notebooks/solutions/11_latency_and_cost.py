# %% sentences
def sentences(results):
    if any(result.call.name != "revenue" for result in results):
        return None
    lines = []
    for result in results:
        row = result.value
        lines.append(f"{row['city']} sold {row['revenue_lei']} lei in {row['month']}.")
        if "note" in row:
            lines.append(row["note"])
    return "\n".join(lines)


# %% cache_key
def cache_key(question, user, today):
    return (" ".join(question.lower().split()), user.id, user.role, today)


# %% best_day
def best_day(city, month):
    [best] = shop.query(
        """SELECT order_date AS day, sum(total) AS revenue_lei FROM sales
           WHERE city = ? AND month = ?
           GROUP BY day ORDER BY revenue_lei DESC, day LIMIT 1""",
        [city, month],
    )
    return best
