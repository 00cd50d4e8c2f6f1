"""What a question names: values, periods, numbers and names. These shape the offer, and decide no figure."""

from fivesteps.tables.mentions.finding import find_mentions
from fivesteps.tables.mentions.reader import TAKEN, Mention, Reader

__all__ = ["TAKEN", "Mention", "Reader", "find_mentions"]
