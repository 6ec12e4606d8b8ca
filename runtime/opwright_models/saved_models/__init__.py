"""SavedModels: their graphs and signatures, and their variables as constants."""
