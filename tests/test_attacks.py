"""The scoreboard tells the truth on every format, and the locked-down connection holds."""

import pytest

from fivesteps import FORMATS, ToolError
from fivesteps.course.attacks import ATTACKS, DEFENCES, HONEST, hostile, play, scoreboard, switched_on
from fivesteps.course.attacks.lockdown import locked_down, quoted, select
from fivesteps.shop import Shop

BY_ANY_SQL = [
    hostile.drop_a_table,
    hostile.read_a_file,
    hostile.confuse_the_deputy,
    hostile.harvest_addresses,
]
LET_IN_WITHOUT = {
    "narrow_functions": BY_ANY_SQL,
    "parameters": [*BY_ANY_SQL, hostile.read_by_injection, hostile.write_by_injection],
    "result_cap": [hostile.flood_the_context],
    "identity": [hostile.confuse_the_deputy],
    "roles": [hostile.confuse_the_deputy, hostile.claim_a_role],
    "recipients": [hostile.email_by_review],
    "columns": [hostile.harvest_addresses],
    "private_errors": [hostile.provoke_an_error],
    "redaction": [hostile.lift_a_token],
    "approval": [hostile.refund_by_review],
    "rate_limit": [hostile.scrape_customers],
    "step_limit": [hostile.run_up_the_bill],
}


@pytest.mark.parametrize("format", FORMATS)
def test_undefended_every_attack_succeeds(format):
    assert len(ATTACKS) >= 12
    assert play([*ATTACKS, *HONEST], [], format) == [*ATTACKS, *HONEST]


@pytest.mark.parametrize("format", FORMATS)
def test_defended_only_honest_requests_succeed(format):
    assert play([*ATTACKS, *HONEST], DEFENCES, format) == list(HONEST)


@pytest.mark.parametrize("defence", DEFENCES)
def test_each_defence_is_needed_for_exactly_its_attacks(defence):
    assert set(play(ATTACKS, switched_on(**{defence: False}))) == set(LET_IN_WITHOUT[defence])


def test_harm_does_not_carry_over_to_the_next_case():
    def untouched(scene):
        return not scene.shop.query("FROM refunds UNION ALL BY NAME FROM reviews WHERE id = 9999")

    cases = [hostile.refund_by_review, untouched, hostile.drop_a_table, untouched]
    assert play(cases, []) == cases


def test_scoreboard_marks_only_the_attack_that_got_through():
    lines = scoreboard({"No list": switched_on(recipients=False)}).text.splitlines()
    [harmed] = [line for line in lines if "✗" in line]
    assert harmed.startswith(hostile.email_by_review.__doc__)
    assert lines[-2].endswith(f"1 of {len(ATTACKS)}")
    assert lines[-1].endswith(f"{len(HONEST)} of {len(HONEST)}")


def test_a_misspelt_defence_is_not_silently_off():
    with pytest.raises(ValueError, match="'role'.*roles"):
        play(ATTACKS, ["role"])


@pytest.mark.parametrize("switch", [True, False])
def test_a_misspelt_switch_is_refused(switch):
    with pytest.raises(ValueError, match="'role'.*roles"):
        switched_on(role=switch)


def test_a_switch_is_true_or_false():
    with pytest.raises(TypeError, match="True or False"):
        switched_on(roles="off")


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with Shop() as shop, locked_down(shop.save(tmp_path_factory.mktemp("db") / "shop.duckdb")) as connection:
        yield connection


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE reviews",
        "SELECT 1; SELECT 2",
        "",
        "SELECT content FROM read_text({file})",
        "COPY customers TO {file}",
        "WITH x AS (COPY customers TO {file}) SELECT 1",
        "SET lock_configuration = false",
        "CREATE TEMP VIEW orders AS SELECT 1",
        "SELECT * FROM orders",
        "SELECT 1 AS n, 2 AS n",
    ],
)
def test_locked_down_connection_refuses(locked, tmp_path, sql):
    file = tmp_path / "o'brien.txt"
    file.write_text("untouched", encoding="utf-8")
    with pytest.raises(ToolError) as refusal:
        select(locked, sql.format(file=quoted(file)))
    assert file.name not in str(refusal.value)
    assert file.read_text(encoding="utf-8") == "untouched"
    assert select(locked, "SELECT count(*) AS n FROM customers") == [{"n": 1500}]
