"""The command line: serve, set a person's role, or list the costs."""

import argparse
import logging
import os
import re
import socket
import sqlite3
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from fivesteps import FORMATS, Model, ModelError, connect
from shop_service.assistant import Assistant
from shop_service.books import Books
from shop_service.web import web_app

REPLAY_APOLOGY = "With no model, only recorded questions work. For any other, restart with --local."


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="shop_service", description="The shop's assistant, as a service.")
    actions = parser.add_subparsers(required=True)
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--folder", type=Path, default="service-data", help="where everything is kept")

    options = actions.add_parser("serve", parents=[shared], help="the default")
    options.set_defaults(action=serve)
    options.add_argument("--host", default="127.0.0.1", help="put HTTPS in front of any other")
    options.add_argument("--port", type=int, default=8020)
    source = options.add_mutually_exclusive_group()
    source.add_argument("--local", action="store_true", help="ask the model on this machine")
    source.add_argument("--format", choices=FORMATS, help="ask a vendor, at your cost, or --base-url")
    options.add_argument("--model", help="the model's id")
    options.add_argument("--base-url", help="your own server; its key, if any, goes in MODEL_API_KEY")
    options.add_argument("--priced-as", help="the model whose prices apply, if not the one that is asked")
    options.add_argument("--slack", action="store_true", help="needs SLACK_BOT_TOKEN, SLACK_SIGNING_SECRET")
    options.add_argument("--traces", action="store_true", help="append spans to traces.jsonl in the folder")

    options = actions.add_parser("user", parents=[shared], help="add a person, or change their role")
    options.set_defaults(action=set_user)
    options.add_argument("name")
    options.add_argument("role", choices=["clerk", "manager", "none"])
    options.add_argument("--slack-id", help="their member id, such as U012AB3CD")
    options.add_argument("--new-token", action="store_true", help="the old one stops working")

    actions.add_parser("costs", parents=[shared], help="for each person").set_defaults(action=print_costs)

    if not words or words[0].startswith("-"):
        words = ["serve", *words]
    args = parser.parse_args(words)
    try:
        args.action(args)
    except (ModelError, OSError, OverflowError, ValueError) as error:
        sys.exit(f"shop_service: {error}")


def serve(args: argparse.Namespace) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    replays = not (args.local or args.format)
    if args.base_url and not args.format:
        raise ValueError("--base-url needs --format, to say what that server speaks.")
    if replays and (args.slack or args.model):
        raise ValueError("--slack and --model need a model: add --local or --format.")
    listener = socket.create_server((args.host, args.port))
    model = choose_model(args)
    is_new = not (args.folder / "books.db").exists()
    assistant = Assistant(model, args.folder, args.priced_as)
    if replays:
        assistant.apology = REPLAY_APOLOGY
    if is_new:
        for name, role in ("ana", "clerk"), ("mara", "manager"):
            assistant.books.set_person(name, role)
            issue_token(assistant.books, name, args.folder)
    if args.traces:
        trace_to(args.folder / "traces.jsonl")
    app = web_app(assistant)
    if args.slack:
        connect_slack(app, assistant)
    print(f"Serving on http://{args.host}:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=10)).run([listener])


def choose_model(args: argparse.Namespace) -> Model:
    if args.format:
        key = os.environ.get("MODEL_API_KEY") if args.base_url else None  # a vendor's SDK finds its own
        return connect(args.format, model=args.model, base_url=args.base_url, api_key=key)

    from fivesteps.course import SetupError, start  # the two ways to run with no key

    try:
        lesson = start("20_ship_it", "local" if args.local else "replay", model=args.model)
    except SetupError as error:
        raise ValueError(error) from None
    if not args.local:
        print("Recorded questions:", *lesson.questions, sep="\n  ")
    return lesson.connect("openai-chat")


def connect_slack(app: FastAPI, assistant: Assistant) -> None:
    from slack_sdk.web.async_client import AsyncWebClient

    from shop_service.slack import add_slack

    token, secret = (os.environ.pop(name, "").strip() for name in ("SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET"))
    if not (token and secret):
        raise ValueError("--slack needs SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET, from your app's settings.")
    api = os.environ.get("SLACK_API_URL", AsyncWebClient.BASE_URL)
    add_slack(app, assistant, AsyncWebClient(token, base_url=api), secret)


def trace_to(path: Path) -> None:
    """For a tracing service, put its exporter in the place of this one."""
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

    file = path.open("a", encoding="utf-8")
    exporter = ConsoleSpanExporter(out=file, formatter=lambda span: span.to_json(indent=None) + "\n")
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)


def set_user(args: argparse.Namespace) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._@-]{0,63}", args.name):
        raise ValueError("Write the name with small letters, digits and . _ @ - only.")
    args.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    books = Books(args.folder / "books.db")
    is_new = args.name not in books.everyone()
    if is_new and args.role == "none":
        raise ValueError(f"Nobody in {args.folder} is called {args.name}, so nobody was shut out.")
    try:
        books.set_person(args.name, None if args.role == "none" else args.role, args.slack_id)
    except sqlite3.IntegrityError:
        raise ValueError("Someone else has that Slack id. Give them another first.") from None
    if is_new or args.new_token:
        issue_token(books, args.name, args.folder)


def issue_token(books: Books, name: str, folder: Path) -> None:
    """Into a file, because whatever a service prints ends up in a log."""
    path = folder / f"{name}.header"
    path.touch(mode=0o600)
    path.write_text(f"Authorization: Bearer {books.new_token(name)}\n", encoding="utf-8")
    print(f"{name} ({books.everyone()[name].role}) signs in with: curl -H @{path}")


def print_costs(args: argparse.Namespace) -> None:
    if not (args.folder / "books.db").exists():
        raise ValueError(f"No service has run in {args.folder}. Name its folder with --folder.")
    for row in Books(args.folder / "books.db").costs():
        print(", ".join(f"{name}: {value}" for name, value in row.items()))


if __name__ == "__main__":
    main(sys.argv[1:])
