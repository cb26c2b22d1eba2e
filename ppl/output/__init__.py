"""What a run hands back: text, JSON, HTML and files of samples."""
