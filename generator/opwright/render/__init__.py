"""Stage 3, render: each target's view through templates and a formatter, to text."""
