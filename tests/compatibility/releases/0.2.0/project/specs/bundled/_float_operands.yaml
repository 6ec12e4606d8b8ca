attrs:
  T:
    type: dtype
    choices: [floats]
