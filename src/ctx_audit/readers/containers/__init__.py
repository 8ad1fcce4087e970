"""Files that hold calls: requests, logs, transcripts, traces and data sets."""
