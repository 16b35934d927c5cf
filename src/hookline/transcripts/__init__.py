"""The agents' own logs, read for what hooks did at stops.

The one idea: each agent's reader turns records into the same few happenings, and one tracker groups those into loops.
No format is a published interface, so a line that cannot be understood is counted and skipped.
"""

from hookline.transcripts.find import folder_of, transcripts_of
from hookline.transcripts.loops import Loop
from hookline.transcripts.read import GAP, Transcript, read

__all__ = ["GAP", "Loop", "Transcript", "folder_of", "read", "transcripts_of"]
