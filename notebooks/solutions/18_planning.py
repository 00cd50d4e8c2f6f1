# %% my_plan
my_plan = """
ana = find_customer("Ana Popescu")
order = last_order(ana.customer_id)
stars = rating(order.product)
sales = revenue(ana.city, "2026-05")
"""


# %% shortest_wait
from graphlib import TopologicalSorter


def shortest_wait(needs, seconds):
    ends = {}
    for name in TopologicalSorter(needs).static_order():
        start = max((ends[each] for each in needs[name]), default=0)
        ends[name] = start + seconds[name]
    return max(ends.values(), default=0)


# %% steered
def steered(plan, untrusted):
    def is_steered(name):
        return any(plan[each].tool in untrusted or is_steered(each) for each in plan[name].needs)

    return {name for name in plan if is_steered(name)}
