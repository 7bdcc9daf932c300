"""What the service takes on. Together these bound its memory."""

MOST_MEGABYTES = 25  # of one request
MOST_MEGAPIXELS = 65  # of one picture; a small file can hold a great many
MOST_CALLERS = 24  # sending a picture, waiting or being answered
UPLOAD_SECONDS = 30  # so that a stalled caller gives up its place
DRAINED_MEGABYTES, DRAIN_SECONDS = 250, 5  # of a refused request, read only to be thrown away
