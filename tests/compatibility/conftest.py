collect_ignore = ["releases", "seed"]
