"""The browser app: pages that parse a form, call the engine or a run, and show the answer."""
