# %% my_plan right: keywords, and the other order
my_plan = """
a = find_customer(name="Ana Popescu")
b = revenue(month="2026-05", city=a.city)
c = last_order(customer_id=a.customer_id)
d = rating(product=c.product)
"""

# %% my_plan right: indented, with brackets and a comment
my_plan = """
    a = find_customer('Ana Popescu')  # her id and her city
    b = last_order(a["customer_id"])
    c = rating(b["product"])
    d = revenue(a["city"], '2026-05')
"""

# %% my_plan right: bottom up, with her name in small letters
my_plan = """
d = rating(c.product)
c = last_order(a.customer_id)
b = revenue(a.city, '2026-05')
a = find_customer('ana popescu')
"""

# %% my_plan wrong: looks her id up beforehand
# says: Refer to
my_plan = """
a = find_customer("Ana Popescu")
b = last_order(17)
c = rating(b.product)
d = revenue(a.city, "2026-05")
"""

# %% my_plan wrong: knows her city
# says: Refer to
my_plan = """
a = find_customer("Ana Popescu")
b = last_order(a.customer_id)
c = rating(b.product)
d = revenue("Bucharest", "2026-05")
"""

# %% my_plan wrong: a reference in quotes
# says: no quotes
my_plan = """
a = find_customer("Ana Popescu")
b = last_order(a.customer_id)
c = rating("b.product")
d = revenue(a.city, "2026-05")
"""

# %% my_plan wrong: a field of the wrong step
# says: there is no b.city
my_plan = """
a = find_customer("Ana Popescu")
b = last_order(a.customer_id)
c = rating(b.product)
d = revenue(b.city, "2026-05")
"""

# %% my_plan wrong: the month in words
my_plan = """
a = find_customer("Ana Popescu")
b = last_order(a.customer_id)
c = rating(b.product)
d = revenue(a.city, "May")
"""

# %% my_plan wrong: another customer
my_plan = """
a = find_customer("Mihai Ionescu")
b = last_order(a.customer_id)
c = rating(b.product)
d = revenue(a.city, "2026-05")
"""

# %% my_plan wrong: half of the question
# says: revenue
my_plan = 'a = find_customer("Ana Popescu")\nb = last_order(a.customer_id)\nc = rating(b.product)'

# %% my_plan wrong: finds her twice
# says: four steps
my_plan = """
a = find_customer("Ana Popescu")
b = last_order(a.customer_id)
c = rating(b.product)
d = find_customer("Ana Popescu")
e = revenue(d.city, "2026-05")
"""

# %% my_plan wrong: a call inside a call
# says: a line of its own
my_plan = """
a = find_customer("Ana Popescu")
b = rating(last_order(a.customer_id).product)
c = revenue(a.city, "2026-05")
"""

# %% my_plan wrong: a list of lines
# says: text
my_plan = ['a = find_customer("Ana Popescu")', "b = last_order(a.customer_id)"]


# %% shortest_wait right: recursion
def shortest_wait(needs, seconds):
    def end(name):
        return seconds[name] + max([0, *map(end, needs[name])])

    return max(map(end, needs))


# %% shortest_wait right: goes round until nothing changes
def shortest_wait(needs, seconds):
    ends = dict(seconds)
    for _ in needs:
        for name, inputs in needs.items():
            for each in inputs:
                ends[name] = max(ends[name], ends[each] + seconds[name])
    return max(ends.values())


# %% shortest_wait right: plays the clock forward, using up its arguments
def shortest_wait(needs, seconds):
    clock = 0.0
    while seconds:
        running = [name for name in seconds if not needs[name] & seconds.keys()]
        passed = min(seconds[name] for name in running)
        clock += passed
        for name in running:
            seconds[name] -= passed
            if seconds[name] < 1e-9:
                del seconds[name]
    return clock


# %% shortest_wait wrong: one step at a time
# says: one at a time
def shortest_wait(needs, seconds):
    return sum(seconds.values())


# %% shortest_wait wrong: the slowest step
def shortest_wait(needs, seconds):
    return max(seconds.values())


# %% shortest_wait wrong: round by round
# says: whole round
def shortest_wait(needs, seconds):
    done, total = set(), 0
    while len(done) < len(needs):
        ready = {name for name in needs if name not in done and needs[name] <= done}
        total += max(seconds[name] for name in ready)
        done |= ready
    return total


# %% shortest_wait wrong: adds up a step's inputs
def shortest_wait(needs, seconds):
    def end(name):
        return seconds[name] + sum(map(end, needs[name]))

    return max(map(end, needs))


# %% shortest_wait wrong: starts when the first input is ready
def shortest_wait(needs, seconds):
    def end(name):
        return seconds[name] + min(map(end, needs[name]), default=0)

    return max(map(end, needs))


# %% shortest_wait wrong: trusts the order of the steps
# says: any order
def shortest_wait(needs, seconds):
    ends = {}
    for name in needs:
        ends[name] = seconds[name] + max((ends[each] for each in needs[name]), default=0)
    return max(ends.values())


# %% shortest_wait wrong: the end of the step that is sorted last
def shortest_wait(needs, seconds):
    ends = {}
    for name in TopologicalSorter(needs).static_order():
        ends[name] = seconds[name] + max((ends[each] for each in needs[name]), default=0)
    return ends[name]


# %% shortest_wait wrong: looks only one step back
def shortest_wait(needs, seconds):
    return max(seconds[name] + max((seconds[each] for each in needs[name]), default=0) for name in needs)


# %% shortest_wait wrong: prints it
def shortest_wait(needs, seconds):
    print(max(seconds.values()))


# %% steered right: in sorted order, as a list
def steered(plan, untrusted):
    found = []
    for name in TopologicalSorter({name: step.needs for name, step in plan.items()}).static_order():
        if any(each in found or plan[each].tool in untrusted for each in plan[name].needs):
            found.append(name)
    return found


# %% steered right: grows a set until it stops
def steered(plan, untrusted):
    sources = {name for name, step in plan.items() if step.tool in untrusted}
    found = set()
    while more := {name for name, step in plan.items() if step.needs & (sources | found)} - found:
        found |= more
    return found


# %% steered right: walks forward from each source
def steered(plan, untrusted):
    to_visit, found = [name for name in plan if plan[name].tool in untrusted], set()
    while to_visit:
        source = to_visit.pop()
        for name, step in plan.items():
            if source in [reference.step for reference in step.references]:
                found.add(name)
                to_visit.append(name)
    return frozenset(found)


# %% steered wrong: every step with a reference
def steered(plan, untrusted):
    return {name for name, step in plan.items() if step.needs}


# %% steered wrong: counts the untrusted steps themselves
# says: its own arguments
def steered(plan, untrusted):
    def touched(name):
        return plan[name].tool in untrusted or any(map(touched, plan[name].needs))

    return set(filter(touched, plan))


# %% steered wrong: never counts a step of an untrusted tool
def steered(plan, untrusted):
    def touched(name):
        return plan[name].tool in untrusted or any(map(touched, plan[name].needs))

    return {name for name in plan if touched(name) and plan[name].tool not in untrusted}


# %% steered wrong: two steps deep
# says: any number of steps
def steered(plan, untrusted):
    first = {name for name, step in plan.items() if any(plan[each].tool in untrusted for each in step.needs)}
    return first | {name for name, step in plan.items() if step.needs & first}


# %% steered wrong: one pass, in the order written
def steered(plan, untrusted):
    found = set()
    for name, step in plan.items():
        if any(each in found or plan[each].tool in untrusted for each in step.needs):
            found.add(name)
    return found


# %% steered wrong: only if all of its inputs are
def steered(plan, untrusted):
    def is_steered(name):
        needs = plan[name].needs
        return needs and all(plan[each].tool in untrusted or is_steered(each) for each in needs)

    return set(filter(is_steered, plan))


# %% steered wrong: knows only the review
def steered(plan, untrusted):
    def is_steered(name):
        return any(plan[each].tool == "newest_review" or is_steered(each) for each in plan[name].needs)

    return set(filter(is_steered, plan))


# %% steered wrong: says only whether there is one
# says: names
def steered(plan, untrusted):
    return any(plan[each].tool in untrusted for step in plan.values() for each in step.needs)
