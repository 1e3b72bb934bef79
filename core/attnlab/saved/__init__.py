"""What is stored on disk: run folders, checkpoints and model folders."""
