"""The package: a module for each op. Other targets reuse its hints and literals."""
