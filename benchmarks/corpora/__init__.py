"""What `make_corpus.py` builds the shipped models' training files from."""
