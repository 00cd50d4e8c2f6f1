"""Ask a question about the shop or your own file, and see the calls behind the answer.

Without --mode, only the course's example questions work: they are replayed, and nothing is sent.
"""

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fivesteps import FORMATS, Agent, Model, ModelError, Toolbox, connect
from fivesteps.commands import CommandError
from fivesteps.commands.profile import add_reading_options, load_table, write
from fivesteps.conversation import Json
from fivesteps.providers import VENDOR

_EXAMPLES = "00_start_here"
_RECORDED_FORMAT = "openai-responses"
_LOCAL_FORMAT = "openai-chat"  # the one that every local server speaks
_SET_UP = """Choose a model:
  --mode local   on this machine, with no key (the first use asks before it downloads a 3.3 GB model)
  --mode live    at a vendor, at your cost: set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY"""


@dataclass(frozen=True)
class _Subject:
    """What a question is about."""

    toolbox: Toolbox
    instructions: str
    left_out: list[str] = field(default_factory=list)  # columns
    remarks: list[str] = field(default_factory=list)  # such as the lines that were not read as data


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("question", metavar="QUESTION")
    add(
        "--data",
        metavar="SOURCE",
        help="a data file, a database file or a PostgreSQL URL; by default, the shop",
    )
    add("--mode", choices=["replay", "local", "live"], help="by default FIVESTEPS_MODE, or else replay")
    add("--model", metavar="ID", help="a GGUF file, a model in Ollama, or a live model")
    add(
        "--format",
        choices=FORMATS,
        help="live, this picks the vendor; by default the first with a key (own data: not Gemini)",
    )
    add = parser.add_argument_group("what the model sees").add_argument
    add("--exclude", action="append", default=[], metavar="COLUMN", help="leave a column out (repeatable)")
    add("--include", action="append", default=[], metavar="COLUMN", help="share contact details (repeatable)")
    add("--preview", action="store_true", help="print what would be sent, as JSON, and send nothing")
    add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    from fivesteps.course.modes import SetupError, choose_mode

    if not args.question.strip():
        raise CommandError("The question is empty. Put it in quotes after `ask`.")
    if args.data is None and (args.exclude or args.include):
        raise CommandError("--exclude and --include choose among a file's columns. Name it with --data.")
    try:
        mode = choose_mode(args.mode)
        if args.preview:
            _preview(args, mode)
        elif mode == "replay":
            _replay(args)
        else:
            with _subject(args, mode) as subject:  # first, so that a bad file does not wait for a model
                model, origin = _local(args) if mode == "local" else _live(args)
                _answer(args.question, model, origin, subject)
    except (SetupError, ModelError) as error:
        raise CommandError(_inert(error)) from error
    return 0


@contextmanager
def _subject(args: argparse.Namespace, mode: str) -> Iterator[_Subject]:
    if args.data is None:
        from fivesteps.shop import INSTRUCTIONS, Shop

        with Shop() as shop:
            recorded = [shop.revenue, shop.customer_spend]
            others = [] if mode == "replay" else [shop.revenue_by_city, shop.top_products]
            yield _Subject(Toolbox(recorded + others), INSTRUCTIONS)
        return
    from fivesteps.course.show.asking import dated
    from fivesteps.tables import TableError

    with load_table(args.data, args) as table:
        try:
            toolbox = table.toolbox(args.exclude, args.include)
        except TableError as error:
            raise CommandError(_inert(error)) from error
        instructions = dated(table.instructions())
        yield _Subject(toolbox, instructions, table.left_out(args.exclude, args.include), table.remarks())


def _answer(question: str, model: Model, origin: str, subject: _Subject) -> None:
    from fivesteps.course import show
    from fivesteps.evaluation.cautions import cautions
    from fivesteps.tables import statements

    write(_inert(origin))
    for remark in subject.remarks:
        write(_inert(remark))
    if subject.left_out:
        write(_inert(f"Columns left out: {', '.join(subject.left_out)}."))
    run = Agent(model, subject.toolbox, instructions=subject.instructions).ask(question)
    write(f"\n{show.transcript(run, limit=None)}")
    if run.answer is None:
        raise CommandError(f"There is no answer. {_inert(run.reason)}")
    for line in [*statements(run), *cautions(run)]:
        write(f"\n{_inert(line)}")


def _replay(args: argparse.Namespace) -> None:
    from fivesteps.course import start

    lesson = start(_EXAMPLES, "replay", quiet=True)
    try:
        question = next((each for each in lesson.questions if _plain(each) == _plain(args.question)), None)
        if args.data is not None:
            problem = "A question on your own file needs a model."
        elif args.model or args.format not in (None, _RECORDED_FORMAT):
            problem = "--model and --format need a mode."
        elif question is None:
            problem = "That question was not recorded, so it needs a model."
        else:
            with _subject(args, "replay") as subject:
                return _answer(question, connect(_RECORDED_FORMAT), lesson.label, subject)
        examples = "".join(f'\n  fivesteps ask "{each}"' for each in lesson.questions)
        raise CommandError(f"{problem} {_SET_UP}\nWith no model, these replay on the shop:{examples}")
    finally:
        lesson.stop()


def _local(args: argparse.Namespace) -> tuple[Model, str]:
    from fivesteps.course.modes import find_sources

    format = args.format or _LOCAL_FORMAT
    source = find_sources("local", {}, args.model)[VENDOR[format]]
    # A laptop can take minutes over a first request, and asking again would only start it over.
    model = connect(
        format, model=source.model, base_url=source.url, api_key=source.key, timeout=900, retries=0
    )
    return model, f"Local: replies come from {model.name} on {source.server}."


def _live(args: argparse.Namespace) -> tuple[Model, str]:
    from fivesteps.course.live import live_model

    return live_model(args.format, args.model, own_data=args.data is not None)


def _preview(args: argparse.Namespace, mode: str) -> None:
    from fivesteps.course.live import live_format

    if mode == "local":
        format, name = args.format or _LOCAL_FORMAT, args.model or "local"
    else:
        format, name = live_format(args.format), args.model
    model = connect(format, model=name, api_key="unused")  # it only spells the request
    with _subject(args, mode) as subject:
        tools = subject.toolbox.for_questions([args.question]).offered_to()
        request = model.request(model.user_items(args.question), tools, subject.instructions)
        request.pop("model", None)  # which is settled only when a server is asked
        preview: Json = {"format": format, "first_request": request, "left_out": subject.left_out}
        if args.data is not None:
            preview["remarks"] = subject.remarks
            preview["describe_table"] = json.loads(subject.toolbox.call("describe_table", {}).content)
    note = "Nothing was sent. Later requests add each call's result, from any shared column."
    if mode == "local":
        note += " Local mode also sets the limits on output and on thinking."
    write(json.dumps(preview | {"note": note}, indent=2))


def _plain(question: str) -> list[str]:
    return question.casefold().rstrip("? ").split()


def _inert(text: object) -> str:
    """Text from a file or a server must not send commands to the terminal."""
    from fivesteps.course.show.view import visible

    return visible(text)
