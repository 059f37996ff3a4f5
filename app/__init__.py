"""The command line and the web page. Both are thin callers of `rag` and `pipeline`."""
