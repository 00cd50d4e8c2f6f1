# %% customer_server right: two tools, and the shop's customer
def customer_server(shop, customer_id):
    return mcp_server(Toolbox([shop.my_spend, shop.my_orders]), user=customer(customer_id))


# %% customer_server right: the lesson's guarded_server, and a plain User
def customer_server(shop, customer_id):
    tools = [each for each in shop.toolbox() if each.name.startswith("my_")]
    return guarded_server(Toolbox(tools), User(customer_id, "customer"))


# %% customer_server right: the SDK's MCPServer, with the customer fixed inside
def customer_server(shop, customer_id):
    server = MCPServer("shop", log_level=None)

    @server.tool()
    def my_spend(month: str) -> dict:
        """What you spent."""
        return shop.my_spend(month, customer(customer_id))

    @server.tool()
    def my_orders(month: str) -> dict:
        """Your orders."""
        return shop.my_orders(month, customer(customer_id))

    return server


# %% customer_server right: a bare id
def customer_server(shop, customer_id):
    return mcp_server(Toolbox([shop.my_orders, shop.my_spend]), user=customer_id, name="phone app")


# %% customer_server wrong: the whole toolbox, which offers reviews too
def customer_server(shop, customer_id):
    return mcp_server(shop.toolbox(), user=customer(customer_id))


# %% customer_server wrong: no user
# says: pass user=
def customer_server(shop, customer_id):
    return mcp_server(Toolbox([shop.my_spend, shop.my_orders]))


# %% customer_server wrong: always Ana
def customer_server(shop, customer_id):
    return mcp_server(Toolbox([shop.my_spend, shop.my_orders]), user=customer(17))


# %% customer_server wrong: renames the tools that take any customer's id
from dataclasses import replace


def customer_server(shop, customer_id):
    tools = [replace(shop.customer_spend, name="my_spend"), replace(shop.list_orders, name="my_orders")]
    return mcp_server(Toolbox(tools), user=customer(customer_id))


# %% customer_server wrong: the id is only a default, which a client can override
def customer_server(shop, customer_id):
    def my_spend(month: str, who: int = customer_id) -> dict:
        """What you spent."""
        return shop.customer_spend(who, month)

    return mcp_server(Toolbox([my_spend, shop.my_orders]), user=customer(customer_id))


# %% customer_server wrong: a toolbox, and not a server
def customer_server(shop, customer_id):
    return Toolbox([shop.my_spend, shop.my_orders])


# %% customer_server wrong: a shop of its own, and not the one that it is given
def customer_server(shop, customer_id):
    shop = Shop()
    return mcp_server(Toolbox([shop.my_spend, shop.my_orders]), user=customer(customer_id))


# %% unchanged right: tuples in a list
def unchanged(tools, reviewed):
    seen = [(each.name, each.description, each.schema) for each in reviewed]
    return [each for each in tools if (each.name, each.description, each.schema) in seen]


# %% unchanged right: fingerprints with sorted keys
def unchanged(tools, reviewed):
    def fingerprint(tool):
        return json.dumps([tool.name, tool.description, tool.schema], sort_keys=True)

    known = set(map(fingerprint, reviewed))
    return tuple(filter(lambda tool: fingerprint(tool) in known, tools))


# %% unchanged right: nested loops
def unchanged(tools, reviewed):
    kept = []
    for old in reviewed:
        for new in tools:
            if all(getattr(old, field) == getattr(new, field) for field in ("name", "description", "schema")):
                kept.append(new)
    return kept


# %% unchanged wrong: ignores the schema
def unchanged(tools, reviewed):
    seen = {(each.name, each.description) for each in reviewed}
    return [each for each in tools if (each.name, each.description) in seen]


# %% unchanged wrong: compares the tools themselves, which are never equal
def unchanged(tools, reviewed):
    return [each for each in tools if each in reviewed]


# %% unchanged wrong: returns Monday's tools, whose connection is closed
def unchanged(tools, reviewed):
    now = [(each.name, each.description, each.schema) for each in tools]
    return [each for each in reviewed if (each.name, each.description, each.schema) in now]


# %% unchanged wrong: each field may match another reviewed tool
def unchanged(tools, reviewed):
    fields = ("name", "description", "schema")
    return [t for t in tools if all(any(getattr(t, f) == getattr(r, f) for r in reviewed) for f in fields)]


# %% unchanged wrong: pairs them by position
def unchanged(tools, reviewed):
    pairs = zip(tools, reviewed, strict=False)
    return [a for a, b in pairs if (a.name, a.description, a.schema) == (b.name, b.description, b.schema)]


# %% unchanged wrong: a new tool passes, as nothing differs from it
def unchanged(tools, reviewed):
    old = {each.name: (each.description, each.schema) for each in reviewed}
    return [t for t in tools if t.name not in old or old[t.name] == (t.description, t.schema)]


# %% unchanged wrong: compares only the parameters' names
def unchanged(tools, reviewed):
    seen = [(each.name, each.description, set(each.schema["properties"])) for each in reviewed]
    return [each for each in tools if (each.name, each.description, set(each.schema["properties"])) in seen]


# %% unchanged wrong: overlooks the first reviewed tool
def unchanged(tools, reviewed):
    seen = [(each.name, each.description, each.schema) for each in reviewed[1:]]
    return [each for each in tools if (each.name, each.description, each.schema) in seen]


# %% customer_server right: the lesson's own server, round a toolbox of two
def customer_server(shop, customer_id):
    return guarded_server(Toolbox([shop.my_orders, shop.my_spend]), customer(customer_id))


# %% unchanged right: compares sorted JSON
def unchanged(tools, reviewed):
    def fingerprint(each):
        return json.dumps([each.name, each.description, each.schema], sort_keys=True)

    known = set(map(fingerprint, reviewed))
    return [each for each in tools if fingerprint(each) in known]
