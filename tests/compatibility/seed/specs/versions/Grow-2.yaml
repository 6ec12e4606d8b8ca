name: Grow
since: 2
extends: Grow
kernel: numpy:exp2
gradient: {x: grad(y) * y * 0.6931471805599453}
