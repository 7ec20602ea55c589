"""Runs all of a notebook, as often as asked in one kernel, and saves it: SOURCE TARGET TIMES."""

import sys

import nbformat
from nbclient import NotebookClient

source, target, times = sys.argv[1:]
notebook = nbformat.read(source, as_version=4)
nbformat.validate(notebook)
client = NotebookClient(notebook, timeout=600)
client.reset_execution_trackers()
with client.setup_kernel():
    for _ in range(int(times)):
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
nbformat.write(notebook, target)
