"""Sends dead letters back to the topics that they came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tweetmood.broker.producing import RecordsTooLargeError, produce
from tweetmood.errors import TweetmoodError
from tweetmood.settings import Settings
from tweetmood.store.connection import Store
from tweetmood.store.dead_letters import DeadLetter, remove_dead_letters
from tweetmood.wording import counted

_LETTERS_AT_ONCE = 2000
_BYTES_AT_ONCE = 16 * 2**20


def replay_dead_letters(store: Store, settings: Settings, letters: Iterable[DeadLetter]) -> int:
    """Returns how many were sent. After a failure, those not known to be in Kafka are kept."""
    sent, kept, refusal = 0, 0, None
    for parcel in _parcels(letters):
        destination = settings.model_copy(update={"topic": parcel[0].topic})
        records = [(letter.key, letter.value) for letter in parcel]
        arrived: list[int] = []
        try:
            produce(destination, records, on_acknowledged=arrived.append)
        except RecordsTooLargeError as error:  # A letter may have come compressed.
            refusal = refusal or error
        finally:
            if arrived:
                remove_dead_letters(store, [parcel[index] for index in arrived])
        sent += len(arrived)
        kept += len(parcel) - len(arrived)
    if refusal:
        raise TweetmoodError(
            f"Sent {counted(sent, 'dead letter')} again, and kept {kept:,}. {refusal}"
        )
    return sent


def _parcels(letters: Iterable[DeadLetter]) -> Iterator[list[DeadLetter]]:
    """Lists of letters from one topic."""
    by_topic: defaultdict[str, list[DeadLetter]] = defaultdict(list)
    size = 0
    for letter in letters:
        by_topic[letter.topic].append(letter)
        size += len(letter.value)
        if size >= _BYTES_AT_ONCE or len(by_topic[letter.topic]) == _LETTERS_AT_ONCE:
            yield from by_topic.values()
            by_topic, size = defaultdict(list), 0
    yield from by_topic.values()
