"""Ways to try the service on this machine, for its tests and for lesson 20. The service needs none of it."""

from rehearsal.servers import Site, events_in, in_a_process, in_a_thread
from rehearsal.slack_stand_in import SlackStandIn

__all__ = ["Site", "SlackStandIn", "events_in", "in_a_process", "in_a_thread"]
