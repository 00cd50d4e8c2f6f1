"""The shop's assistant as a service. Read assistant.py first, then web.py and slack.py."""
