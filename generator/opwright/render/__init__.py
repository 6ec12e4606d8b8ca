"""Stage 3, render: the view through templates and a formatter, to file contents."""
